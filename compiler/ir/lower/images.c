/* The built-in functions on images. */
#include "ir/lower/lowering.h"

_Static_assert(BUILTIN_BORDER_PAD - BUILTIN_BORDER_CLAMP == BORDER_PAD, "the border modes are in one order");

Node *image_size(Lowering *l, Node *image)
{
    return build(l->builder, OP_SIZE, type_fixed(type_int, image->type->dimension), VALUES(image), NO_ATTRIBUTES);
}

static Node *world_position(Lowering *l, Node *image, Node *index)
{
    Builder *b = l->builder;
    int d = image->type->dimension;
    const Type *position = type_position(d);
    Node *matrix = build(b, OP_TO_WORLD, type_fixed(position, d), VALUES(image), NO_ATTRIBUTES);
    Node *offset = build(b, OP_CONTRACT, position, VALUES(matrix, cast(b, position, index)), INTEGER(d));
    return binary(b, OP_ADD, build(b, OP_ORIGIN, position, VALUES(image), NO_ATTRIBUTES), offset);
}

Node *index_position(Lowering *l, Node *image, Node *position)
{
    Builder *b = l->builder;
    int d = image->type->dimension;
    Node *origin = build(b, OP_ORIGIN, position->type, VALUES(image), NO_ATTRIBUTES);
    Node *matrix = build(b, OP_TO_INDEX, type_fixed(position->type, d), VALUES(image), NO_ATTRIBUTES);
    return build(b, OP_CONTRACT, position->type, VALUES(matrix, binary(b, OP_SUBTRACT, position, origin)), INTEGER(d));
}

const char *stored_type_name(StoredType type)
{
    static const char *const stored_names[] = {
        [STORED_UINT8] = "VIZ_UINT8", [STORED_INT16] = "VIZ_INT16", [STORED_UINT16] = "VIZ_UINT16",
        [STORED_INT32] = "VIZ_INT32", [STORED_FLOAT] = "VIZ_FLOAT", [STORED_DOUBLE] = "VIZ_DOUBLE",
    };
    return stored_names[type];
}

Node *lower_image_builtin(Lowering *l, const Expr *expr, const Type *type, Values operands)
{
    Builder *b = l->builder;
    switch (expr->builtin) {
    case BUILTIN_SIZE:
        return image_size(l, operands.items[0]);
    case BUILTIN_SAMPLE:
        return build(b, OP_SAMPLE, type, operands, NO_ATTRIBUTES);
    case BUILTIN_WORLD:
        return world_position(l, operands.items[0], operands.items[1]);
    case BUILTIN_PLACED:
        return build(b, OP_PLACED, type, operands, NO_ATTRIBUTES);
    case BUILTIN_STORE_AS:
        return build(b, OP_STORED_AS, type, operands,
                     (Attributes){.data = stored_type_name((StoredType)expr->integer)});
    default:
        b->module->sets_borders |= expr->builtin != BUILTIN_BORDER_CLAMP && !expr->span.source->is_library;
        return build(b, OP_BORDERED, type, operands, INTEGER(expr->builtin - BUILTIN_BORDER_CLAMP));
    }
}
