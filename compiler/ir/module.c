#include "ir/module.h"

const char *const function_names[FUNCTION_COUNT] = {"defaults", "setup", "start", "advance", "update", "main"};

int integer_bits(const Module *module, const Type *type)
{
    return type == type_long || (type == type_int && module->long_int) ? 64 : 32;
}
