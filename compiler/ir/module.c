#include "ir/module.h"

const char *function_name(FunctionRole role)
{
    static const char *const names[] = {"defaults", "setup", "start", "advance", "update", "main"};
    return role < FIRST_SUBROUTINE ? names[role] : arena_format("subroutine%d", (int)role - FIRST_SUBROUTINE + 1);
}

int integer_bits(const Module *module, const Type *type)
{
    return type == type_long || (type == type_int && module->long_int) ? 64 : 32;
}

bool has_size_of_real(const Module *module, const Type *scalar)
{
    return scalar == type_real ||
           (scalar != type_bool && integer_bits(module, scalar) == (module->use_double ? 64 : 32));
}

void visit_module(const Module *module, Visitor *visit, void *context)
{
    for (int i = 0; i < FUNCTION_COUNT; i++)
        if (module->functions[i])
            visit_nodes(module->functions[i], visit, context);
}
