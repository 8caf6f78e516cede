#include "codegen/library/c_types.h"
#include "codegen/emitter.h"

static const CType *kept(CType type)
{
    return arena_copy(&type, sizeof type);
}

const CType *c_named(const char *name)
{
    return kept((CType){.kind = C_NAMED, .name = name});
}

const CType *c_pointer(const CType *target)
{
    return kept((CType){.kind = C_POINTER, .inner = target});
}

const CType *c_const_pointer(const char *name)
{
    return c_pointer(kept((CType){.kind = C_CONST, .inner = c_named(name)}));
}

const CType *c_array(const CType *element, int size)
{
    return kept((CType){.kind = C_ARRAY, .inner = element, .size = size});
}

const CType *c_callback(const CType *result, CParameters parameters)
{
    return kept((CType){.kind = C_CALLBACK, .inner = result, .parameters = parameters});
}

static const char *c_declaration(const CType *type, const char *name)
{
    switch (type->kind) {
    case C_NAMED:
        return arena_format("%s%s%s", type->name, *name ? " " : "", name);
    case C_CONST:
        return arena_format("const %s", c_declaration(type->inner, name));
    case C_POINTER:
        return c_declaration(type->inner, arena_format("*%s", name));
    case C_ARRAY:
        return c_declaration(type->inner, arena_format("%s[%d]", name, type->size));
    default:
        return c_prototype(type->inner, arena_format("(*%s)", name), type->parameters);
    }
}

const char *c_prototype(const CType *result, const char *name, CParameters parameters)
{
    Text list = {0};
    for (int i = 0; i < parameters.count; i++)
        add_item(&list, "%s", c_declaration(parameters.items[i].type, parameters.items[i].name));
    return c_declaration(result, arena_format("%s(%s)", name, list.length ? text_string(&list) : "void"));
}
