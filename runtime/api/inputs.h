/* What the other files of this folder need of inputs. viz/world.h has the rest. False follows a message. */
#pragma once
#include "data/array.h"

/* What the caller has given an input. It lasts from one run to the next, whatever the program assigns. */
typedef struct VizSetting {
    enum { VIZ_UNSET, VIZ_HELD, VIZ_BORROWED } state;
    VizData borrowed;
    VizMeshData *borrowed_mesh; /* its own; or NULL */
} VizSetting;

/* As viz_world_set_value and viz_world_input, for numbers in the input's stored type and for pointers to strings. */
bool viz_world_set_stored(VizWorld *world, int input, const void *values);
bool viz_world_get_stored(VizWorld *world, int input, void *values);
/* Copies an image or a sequence from a Nrrd. */
bool viz_world_set_nrrd(VizWorld *world, int input, const void *nrrd);

/* Reads the default files of unset inputs, and takes up the borrowed ones. */
bool viz_complete_inputs(VizWorld *world);
void viz_free_settings(VizWorld *world);
/* Frees every handle and added string but those of the settings, and zeroes the slots. */
void viz_keep_only_settings(VizWorld *world);
/* Puts the settings in their slots, over the defaults. */
void viz_restore_settings(VizWorld *world);
bool viz_is_in_settings(const VizWorld *world, const VizArray *array);
