/* Letting a host stand between a world and the files that it reads, as the viewer does to keep them loaded. */
#pragma once
#include "io/load.h"

typedef struct {
    /* As viz_load. */
    bool (*load)(void *data, VizWorld *world, const char *path, const VizPort *port, VizScalar *handles);
    void *data;
} VizLoader;

void viz_world_set_loader(VizWorld *world, VizLoader loader);
/* As viz_load, but through the world's loader if it has one. */
bool viz_world_load(VizWorld *world, VizOrigin origin, const VizPort *port, VizScalar *handles);
