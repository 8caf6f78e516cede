/* Images. viz/host.h has the rest of their functions. */
#pragma once
#include "data/array.h"

/* Sample i lies at origin + to_world • i. Axes beyond the image's dimension are those of the identity. */
typedef struct {
    double origin[3];
    double to_world[3][3];
    VizFrame frame;
} VizOrientation;

struct VizImage {
    VizHandle handle; /* its buffer holds the image's VizBounds, once a kernel has needed them */
    /* x runs fastest. Borrowed samples may have gaps, but not with an accelerator. */
    VizArray *samples;
    /* The whole image: its sizes, type and border rule. Only viz_image_window makes sure of its origin. */
    VizWindow window;
    VizArray *as_reals; /* see blocks/as_reals.h; or NULL */
    int64_t as_reals_run;
    VizOrientation orientation;
    double to_index[3][3];
    double pad[]; /* one for each component */
};

/* Unit spacing, with the origin at 0. */
VizOrientation viz_unit_orientation(void);

/* False, after a message, if the sizes pass the limits of a window, or the orientation is singular or not finite. */
bool viz_image_check(VizWorld *world, int components, int dimension, const int64_t *sizes,
                     const VizOrientation *orientation);
/* An image with the default border, which retains `samples`. NULL after a message if that check fails, or the sizes do
 * not fit the samples. */
VizImage *viz_image_new(VizWorld *world, VizArray *samples, int dimension, const int64_t *sizes,
                        const VizOrientation *orientation);

/* The image, with other samples and its own border. */
VizImage *viz_image_with_samples(VizWorld *world, const VizImage *image, VizArray *samples);

/* The samples with no gaps, which are the caller's to release; or NULL after a message. */
VizArray *viz_image_samples(VizWorld *world, const VizImage *image);

/* A window on a box within the image, which reads the image's own memory. */
VizWindow viz_image_part(const VizImage *image, const VizBox *box);
/* Makes a window read its box from one side's copy of a dense array. */
void viz_point_window_at(VizWindow *window, const VizArray *array, bool on_device);
/* A window on a dense copy of such a box, as a device with memory of its own would hold it. `*copy` gets the array
 * that the window reads, which is the caller's to release. False after a message. */
bool viz_image_copy_part(VizWorld *world, const VizImage *image, const VizBox *box, VizWindow *window, VizArray **copy);
/* For an image that was made before its samples had memory. */
void viz_image_follow_samples(VizImage *image);

static inline int64_t viz_box_volume(VizBox box)
{
    return (int64_t)(box.hi[0] - box.lo[0]) * (box.hi[1] - box.lo[1]) * (box.hi[2] - box.lo[2]);
}
