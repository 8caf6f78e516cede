#include "ir/leaves.h"
#include "support/table.h"

typedef struct {
    Types scalars; /* by array */
    LIST(int) widths;
    LIST(Placement) placements;
} Layout;

/* Places a type's leaves in the arrays from `array` on, and returns the first array that it does not use. */
static int lay_out(Layout *layout, const Type *type, int array)
{
    int next = array;
    if (type->kind == TYPE_STRUCT) {
        for (int i = 0; i < type->member_count; i++)
            next = lay_out(layout, type->members[i].type, next);
    } else if (type->kind == TYPE_FIXED) {
        for (int i = 0; i < type->length; i++)
            next = lay_out(layout, type->element, array);
    } else if (type->kind == TYPE_TENSOR && type != type_real) {
        next = lay_out(layout, type_fixed(type_real, tensor_size(type)), array);
    } else {
        if (array == layout->scalars.count) {
            PUSH(layout->scalars, type);
            PUSH(layout->widths, 0);
        }
        PUSH(layout->placements, (Placement){array, layout->widths.items[array]++});
        next++;
    }
    return next;
}

const Placement *element_placements(const Type *sequence)
{
    Layout layout = {0};
    lay_out(&layout, sequence->element, 0);
    return layout.placements.items;
}

static Types find_leaf_types(const Type *type)
{
    Layout layout = {0};
    Types leaves = {0};
    if (is_mesh_domain(type)) {
        PUSH(leaves, type_mesh);
    } else if (type->kind == TYPE_SEQUENCE) {
        lay_out(&layout, type->element, 0);
        for (int i = 0; i < layout.scalars.count; i++) {
            const Type *scalar = layout.scalars.items[i];
            int width = layout.widths.items[i];
            if (scalar->kind == TYPE_SEQUENCE) {
                /* The members of groups: where those of each start, and all of them. */
                PUSH(leaves, type_sequence(type_int));
                PUSH(leaves, scalar);
            } else {
                PUSH(leaves, type_sequence(width == 1 ? scalar : type_fixed(scalar, width)));
            }
        }
    } else if (type != type_void) {
        lay_out(&layout, type, 0);
        for (int i = 0; i < layout.placements.count; i++) {
            const Type *leaf = layout.scalars.items[layout.placements.items[i].array];
            Types arrays = leaf->kind == TYPE_SEQUENCE ? leaf_types(leaf) : (Types){&leaf, 1, 1};
            for (int a = 0; a < arrays.count; a++)
                PUSH(leaves, arrays.items[a]);
        }
    }
    return leaves;
}

Types leaf_types(const Type *type)
{
    static Table known PER_COMPILATION;
    Types *leaves = table_find(&known, &type, sizeof(Type *));
    if (!leaves)
        LASTING {
            Types found = find_leaf_types(type);
            found.capacity = found.count; /* so that no reader's PUSH writes into it */
            leaves = arena_copy(&found, sizeof found);
            *table_slot(&known, &type, sizeof(Type *)) = leaves;
        }
    return *leaves;
}

int leaf_count(const Type *type)
{
    int count = 0;
    switch (type->kind) {
    case TYPE_VOID:
        return 0;
    case TYPE_TENSOR:
        return tensor_size(type);
    case TYPE_FIXED:
        return type->length * leaf_count(type->element);
    case TYPE_SEQUENCE:
        return leaf_types(type).count;
    case TYPE_STRUCT:
        for (int i = 0; i < type->member_count; i++)
            count += leaf_count(type->members[i].type);
        return count;
    default:
        return 1;
    }
}

bool has_handles(const Type *type)
{
    bool found = is_handle(type);
    for (int i = 0; i < type->member_count; i++)
        found |= has_handles(type->members[i].type);
    return found;
}

static bool has_elements(const Type *type)
{
    return is_handle(type) && type != type_mesh;
}

const Type *scalar_type(const Type *type)
{
    if (type->kind == TYPE_FIXED || has_elements(type))
        return scalar_type(type->element);
    return type->kind == TYPE_TENSOR ? type_real : type;
}

int element_width(const Type *type)
{
    return leaf_count(has_elements(type) ? type->element : type);
}
