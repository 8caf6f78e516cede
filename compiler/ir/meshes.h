/* What the compiler knows of the runtime's meshes. */
#pragma once
#include "ir/builder.h"

enum { MESH_STRUCTURED, MESH_ALIKE, MESH_MIXED };                             /* as in VizMeshLayout */
enum { MESH_UNIFORM, MESH_RECTILINEAR, MESH_CURVILINEAR, MESH_UNSTRUCTURED }; /* as in VizMeshKind */
enum { MESH_TETRAHEDRON = 10 };                                               /* as in VizShape */

/* Whether a MESH_CALL only gives what every mesh has, and so cannot fail. */
bool gives_stored_part(const char *function);
/* The value of a MESH_FACT, or NULL if only the run can tell. */
Node *fold_mesh_fact(Builder *builder, const Type *type, const char *fact, const Node *mesh);
/* Whether a MESH_FACT, or a choice between one and constants, is known to differ from a value. */
bool is_impossible_fact(const Node *fact, const Node *value);
