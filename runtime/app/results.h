/* Saving a run's outputs where its command line asks. */
#pragma once
#include "app/options.h"

/* Finds what would stop the outputs from being saved. Only a world that is set up knows a grid's number of axes. */
bool viz_check_results(VizWorld *world, const VizOptions *options);
bool viz_save_snapshot(VizWorld *world, const VizOptions *options, int64_t steps);
bool viz_save_results(VizWorld *world, const VizOptions *options);
/* As in ".nrrd". */
const char *viz_default_extension(const VizProgram *program, const VizPort *port);
