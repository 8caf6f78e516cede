/* Images and sequences from files of any format. The path "-" is standard input. NULL follows a message that names the
 * file. */
#pragma once
#include "data/image.h"

/* Samples keep their stored type, unless a change of frame turns them. */
VizImage *viz_load_image(VizWorld *world, const char *path, int dimension, int components);
/* Numbers convert as by a C cast. A sequence of VIZ_UINT8 holds bools. */
VizArray *viz_load_sequence(VizWorld *world, const char *path, VizSampleType type, int width);
