/* Keeping a world's inputs from one run to the next. */
#pragma once
#include "data/mesh.h"

/* What the caller has given an input. It lasts from one run to the next, whatever the program assigns. */
typedef struct VizSetting {
    enum { VIZ_UNSET, VIZ_HELD, VIZ_BORROWED } state;
    VizData borrowed;
    VizMeshData *borrowed_mesh; /* its own; or NULL */
} VizSetting;

/* A handle is an image, a mesh or an array, as its port says. The last two consume it. */
bool viz_is_null_handle(const VizPort *port, VizScalar handle);
void viz_replace_handle(const VizPort *port, VizScalar *home, VizScalar handle);
/* The handle is null unless the input is to be held. */
void viz_change_setting(VizWorld *world, int input, VizSetting setting, VizScalar handle);

/* The array behind an input's setting, or NULL. */
VizArray *viz_held_array(const VizWorld *world, int input);
/* The same for a mesh. A borrowed one that is fixed is held too, from its first run on. */
VizMesh *viz_held_mesh(const VizWorld *world, int input);

void viz_free_settings(VizWorld *world);
/* Frees every handle and added string but those of the settings, and zeroes the slots. */
void viz_keep_only_settings(VizWorld *world);
/* Puts the settings in their slots, over the defaults. */
void viz_restore_settings(VizWorld *world);
bool viz_is_in_settings(const VizWorld *world, const VizArray *array);
