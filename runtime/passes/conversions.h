/* Converting an image's samples, or an array's numbers, to another type. */
#pragma once
#include "data/image.h"
#include "passes/arrays.h"

/* A copy of a whole array, made where kernels run. */
VizArray *viz_converted_by_pass(VizWorld *world, VizArray *from, VizSampleType type, VizConversion conversion);

/* `count` samples, from (x, y, z) on along its row, which the window holds. */
void viz_convert_row(const VizWindow *from, const int64_t first[3], int64_t count, void *to, VizSampleType type);

/* A launch that gives an image's samples in another type, with all that it points to. */
typedef struct {
    VizLaunch launch;
    VizKernelInfo kernel;
    VizResult result;
    VizFootprint footprint;
    VizImage *image;
} VizConversionLaunch;

void viz_describe_conversion(VizConversionLaunch *conversion, VizImage *image, VizSampleType type);
