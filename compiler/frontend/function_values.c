/* A function's name as an argument. Its type is a struct with no members, one for each set of overloads, so the callee
 * is specialised for it, and nothing of it remains at run time. */
#include "frontend/checker.h"

Expr *function_value(Checker *checker, Symbols overloads, Span span)
{
    void **known = table_slot(&checker->function_types, overloads.items, (size_t)overloads.count * sizeof(Symbol *));
    if (!*known) {
        const Type *made = type_struct(arena_format("function %s", overloads.items[0]->name), NULL, 0);
        *known = (void *)made;
        *table_slot(&checker->function_overloads, &made, sizeof(Type *)) = arena_copy(&overloads, sizeof overloads);
    }
    return new_expr(EXPR_AGGREGATE, *known, span, (Exprs){0});
}

Symbols overloads_in(const Checker *checker, const Type *type)
{
    const Symbols *overloads = table_find(&checker->function_overloads, &type, sizeof(Type *));
    return overloads ? *overloads : (Symbols){0};
}
