#include "support/types.h"
#include "support/table.h"
#include "support/text.h"
#include <stdint.h>
#include <string.h>

const Type *const type_error = &(const Type){.kind = TYPE_ERROR};
const Type *const type_void = &(const Type){.kind = TYPE_VOID};
const Type *const type_bool = &(const Type){.kind = TYPE_BOOL};
const Type *const type_int = &(const Type){.kind = TYPE_INT};
const Type *const type_long = &(const Type){.kind = TYPE_LONG};
const Type *const type_string = &(const Type){.kind = TYPE_STRING};
const Type *const type_real = &(const Type){.kind = TYPE_TENSOR};
const Type *const type_mesh = &(const Type){.kind = TYPE_MESH};

static const Type *interned(Type type)
{
    static Table types PER_COMPILATION;
    /* The key is spelled out because the padding of a struct may hold anything. */
    enum { SCALARS = 7 };
    intptr_t key[SCALARS + MAX_RANK] = {
        type.kind, type.rank, (intptr_t)type.element, type.length, type.dimension, type.continuity, (intptr_t)type.name,
    };
    for (int i = 0; i < type.rank; i++)
        key[SCALARS + i] = type.shape[i];
    void **slot;
    LASTING {
        slot = table_slot(&types, key, sizeof key);
        if (!*slot)
            *slot = arena_copy(&type, sizeof type);
    }
    return *slot;
}

const Type *type_tensor(int rank, const int *shape)
{
    if (rank == 0)
        return type_real;
    Type type = {.kind = TYPE_TENSOR, .rank = rank};
    memcpy(type.shape, shape, (size_t)rank * sizeof *shape);
    return interned(type);
}

const Type *type_vector(int length)
{
    return type_tensor(1, &length);
}

const Type *type_fixed(const Type *element, int length)
{
    return interned((Type){.kind = TYPE_FIXED, .element = element, .length = length});
}

const Type *type_sequence(const Type *element)
{
    return interned((Type){.kind = TYPE_SEQUENCE, .element = element});
}

const Type *type_image(int dimension, const Type *tensor)
{
    return interned((Type){.kind = TYPE_IMAGE, .dimension = dimension, .element = tensor});
}

const Type *type_kernel(int continuity)
{
    return interned((Type){.kind = TYPE_KERNEL, .continuity = continuity});
}

const Type *type_field(int continuity, int dimension, const Type *tensor)
{
    return interned((Type){.kind = TYPE_FIELD, .continuity = continuity, .dimension = dimension, .element = tensor});
}

const Type *type_strand(const char *name)
{
    return interned((Type){.kind = TYPE_STRAND, .name = intern_string(name)});
}

const Type *type_struct(const char *name, const Member *members, int member_count)
{
    Type *type = NEW(Type);
    type->kind = TYPE_STRUCT;
    type->name = name;
    type->members = arena_copy(members, (size_t)member_count * sizeof *members);
    type->member_count = member_count;
    return type;
}

const Type *type_position(int dimension)
{
    return dimension == 1 ? type_real : type_vector(dimension);
}

int tensor_size(const Type *tensor)
{
    int size = 1;
    for (int i = 0; i < tensor->rank; i++)
        size *= tensor->shape[i];
    return size;
}

const char *shape_list(const Type *tensor, const char *separator)
{
    Text text = {0};
    for (int i = 0; i < tensor->rank; i++)
        text_append(&text, "%s%d", i > 0 ? separator : "", tensor->shape[i]);
    return text_string(&text);
}

static const char *shape_name(const Type *tensor)
{
    return arena_format("[%s]", shape_list(tensor, ","));
}

static const char *tensor_name(const Type *tensor)
{
    enum { LARGEST_NAMED = 4 };
    int first = tensor->shape[0];
    if (tensor->rank == 0)
        return "real";
    if (tensor->rank == 1 && first <= LARGEST_NAMED)
        return arena_format("vec%d", first);
    if (tensor->rank == 2 && first <= LARGEST_NAMED && tensor->shape[1] == first)
        return arena_format("mat%d", first);
    return arena_format("tensor%s", shape_name(tensor));
}

static const char *continuity_name(const Type *type)
{
    return type->continuity == SMOOTH ? "" : arena_format("#%d", type->continuity);
}

const char *type_name(const Type *type)
{
    switch (type->kind) {
    case TYPE_ERROR:
        return "<error>";
    case TYPE_VOID:
        return "no value";
    case TYPE_BOOL:
        return "bool";
    case TYPE_INT:
        return "int";
    case TYPE_LONG:
        return "long";
    case TYPE_STRING:
        return "string";
    case TYPE_TENSOR:
        return tensor_name(type);
    case TYPE_FIXED:
        return arena_format("%s[%d]", type_name(type->element), type->length);
    case TYPE_SEQUENCE:
        return arena_format("%s[]", type_name(type->element));
    case TYPE_IMAGE:
        return arena_format("image(%d)%s", type->dimension, shape_name(type->element));
    case TYPE_MESH:
        return "mesh";
    case TYPE_KERNEL:
        return arena_format("kernel%s", continuity_name(type));
    case TYPE_FIELD:
        return arena_format("field%s(%d)%s", continuity_name(type), type->dimension, shape_name(type->element));
    case TYPE_STRUCT:
    case TYPE_STRAND:
        break;
    }
    return type->name;
}

bool is_integer(const Type *type)
{
    return type == type_int || type == type_long;
}

bool is_number_type(const Type *type)
{
    return is_integer(type) || type == type_real;
}

bool is_static(const Type *type)
{
    return type->kind == TYPE_FIELD || type->kind == TYPE_KERNEL;
}

bool is_mesh_element(const Type *type)
{
    return type->member_count > 0 && strcmp(type->members[0].name, "_mesh") == 0;
}

bool is_mesh_domain(const Type *type)
{
    return type->kind == TYPE_SEQUENCE && is_mesh_element(type->element);
}
