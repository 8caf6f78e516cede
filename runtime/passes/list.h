/* Every pass. */
#pragma once
#include "passes/arrays.h"
#include "passes/grid.h"
#include "passes/meshes.h"
#include "passes/strands.h"

#define VIZ_PASSES(X) \
    VIZ_ARRAY_PASSES(X) \
    VIZ_STRAND_PASSES(X) \
    VIZ_MESH_PASSES(X) \
    VIZ_GRID_PASSES(X)

#define VIZ_PASS_NUMBER(name) VIZ_PASS_##name,
typedef enum { VIZ_PASSES(VIZ_PASS_NUMBER) } VizPassNumber; /* NOLINT(readability-identifier-naming) */
