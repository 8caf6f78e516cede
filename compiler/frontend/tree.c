#include "frontend/tree.h"
#include "support/diagnostics.h"
#include "support/text.h"

Expr *new_expr(ExprKind kind, const Type *type, Span span, Exprs operands)
{
    Expr *expr = NEW(Expr);
    *expr = (Expr){.kind = kind, .type = type, .span = span, .operands = operands};
    return expr;
}

Expr *new_builtin(Builtin builtin, const Type *type, Span span, Exprs operands)
{
    Expr *expr = new_expr(EXPR_BUILTIN, type, span, operands);
    expr->builtin = builtin;
    return expr;
}

Expr *new_integer(const Type *type, Span span, int64_t value)
{
    Expr *expr = new_expr(EXPR_LITERAL, type, span, (Exprs){0});
    expr->integer = value;
    return expr;
}

Expr *new_real(Span span, double value)
{
    Expr *expr = new_expr(EXPR_LITERAL, type_real, span, (Exprs){0});
    expr->real = value;
    return expr;
}

Stmt *new_stmt(StmtKind kind, Span span)
{
    Stmt *stmt = NEW(Stmt);
    stmt->kind = kind;
    stmt->span = span;
    return stmt;
}

Exprs exprs_of(Expr *const *items, int count)
{
    return (Exprs){arena_copy(items, (size_t)count * sizeof *items), count, count};
}

Types types_of(Exprs exprs)
{
    Types types = {0};
    for (int i = 0; i < exprs.count; i++)
        PUSH(types, exprs.items[i]->type);
    return types;
}

const char *type_list_name(Types types)
{
    Text text = {0};
    for (int i = 0; i < types.count; i++)
        text_append(&text, "%s%s", i > 0 ? ", " : "", type_name(types.items[i]));
    return arena_format("(%s)", text_string(&text));
}

Expr *failed_expr(Span span)
{
    return new_expr(EXPR_LITERAL, type_error, span, (Exprs){0});
}

Expr *refuse(Span span, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report_error_list(span, format, arguments);
    va_end(arguments);
    return failed_expr(span);
}

const Type *refuse_type(Span span, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report_error_list(span, format, arguments);
    va_end(arguments);
    return type_error;
}

bool has_failed(const Expr *expr)
{
    return expr->type == type_error;
}

bool any_failed(Exprs exprs)
{
    for (int i = 0; i < exprs.count; i++)
        if (exprs.items[i] && has_failed(exprs.items[i]))
            return true;
    return false;
}
