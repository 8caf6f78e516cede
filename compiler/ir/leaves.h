/* How values come apart. A leaf is a number, a bool, a string, a strand, a handle, a kernel or a field. A dynamic
 * sequence of structs has a leaf for each member, so that the elements of every leaf are `width` scalars of one type.
 */
#pragma once
#include "ir/ir.h"

Types leaf_types(const Type *type);
int leaf_count(const Type *type);
bool has_handles(const Type *type);

/* Of a sequence that is a leaf, or of any value that holds no struct. */
const Type *scalar_type(const Type *type);
int element_width(const Type *type);

/* Where a sequence keeps one leaf of its elements. */
typedef struct {
    int array, component;
} Placement;

/* An entry for each leaf of the element. */
const Placement *element_placements(const Type *sequence);
