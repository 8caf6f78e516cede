/* What a program's host code calls on meshes, by the conventions of viz/host.h. */
#pragma once
#include "viz/base.h"

typedef enum { VIZ_UNIFORM, VIZ_RECTILINEAR, VIZ_CURVILINEAR, VIZ_UNSTRUCTURED } VizMeshKind;
typedef enum { VIZ_ON_POINTS, VIZ_ON_CELLS } VizAssociation;

VizMesh *viz_mesh_retain(VizMesh *mesh);
void viz_mesh_release(VizMesh *mesh);
