/* The windows through which some of a job's tasks read its images, on the CPU. */
#pragma once
#include "blocks/spans.h"
#include "device/job.h"

typedef struct {
    int count;
    VizWindow *windows;
    VizArray **copies; /* by image: what its window reads, or NULL if that is the image itself */
} VizWindows;

/* They are to be closed even if it fails. */
bool viz_open_windows(VizJob *job, VizSpan tasks, VizWindows *windows);
void viz_close_windows(VizWindows *windows);
