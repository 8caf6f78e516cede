/* Making and converting the expressions of program.h. None of this needs to know where in a program it is. */
#pragma once
#include "frontend/program.h"

typedef LIST(const Type *) Types;

/* tree.c */

Expr *new_expr(ExprKind kind, const Type *type, Span span, Exprs operands);
Expr *new_builtin(Builtin builtin, const Type *type, Span span, Exprs operands);
/* A bool, an int or a long. */
Expr *new_integer(const Type *type, Span span, int64_t value);
Expr *new_real(Span span, double value);
Stmt *new_stmt(StmtKind kind, Span span);

#define EXPRS(...) exprs_of((Expr *[]){__VA_ARGS__}, COUNT_OF(((Expr *[]){__VA_ARGS__})))
Exprs exprs_of(Expr *const *items, int count);
Types types_of(Exprs exprs);
/* As in "(int, vec3)". */
const char *type_list_name(Types types);

/* An expression whose fault is reported has type_error, and nothing that it is part of says any more. */
Expr *failed_expr(Span span);
Expr *refuse(Span span, const char *format, ...) PRINTF_LIKE(2, 3);
const Type *refuse_type(Span span, const char *format, ...) PRINTF_LIKE(2, 3);
bool has_failed(const Expr *expr);
bool any_failed(Exprs exprs);

/* type_rules.c */

bool is_sequence(const Type *type);
/* int[n] */
bool is_index(const Type *type);
/* The type itself, or an element or a member at any depth. */
bool holds_kind(const Type *type, TypeKind kind);
bool is_value_type(const Type *type);
bool has_fixed_size(const Type *type);
/* Why no file can hold the type, or NULL if one can. */
const char *file_obstacle(const Type *type);

/* These report a type that is not allowed, and then give type_error, as they do for one made of type_error. */
const Type *within_limits(const Type *type, Span span);
const Type *checked_tensor(int rank, const int *shape, Span span);
const Type *checked_fixed(const Type *element, int64_t length, Span span);
const Type *checked_sequence(const Type *element, Span span);

/* conversions.c */

/* What an overload pays for an argument. The cheapest overload wins. */
enum { NO_MATCH = -1, EXACT_COST = 0, PATTERN_COST = 1, WIDENING_COST = 2, TO_REAL_COST = 4, AUTO_COST = 1024 };

/* Of the implicit conversion, which for a literal may go further than for its type. */
int conversion_cost(const Expr *expr, const Type *type);
bool converts_to(const Expr *expr, const Type *type);
/* Any conversion that EXPR_CONVERT can do, unchecked. */
Expr *convert(Expr *expr, const Type *type);
/* An implicit conversion, or an error that says "`subject` must be ...". */
Expr *coerce(Expr *expr, const Type *type, const char *subject);
/* The type to which all convert, or type_void. */
const Type *common_type(Exprs exprs);

/* lifting.c */

/* The operands, with a stand-in for the value of each field. */
Exprs pointwise_operands(Exprs operands);
/* Turns an operation on those stand-ins into one on the fields. With no field it changes nothing. */
Expr *lift(Expr *pointwise, Exprs operands);

/* advice.c: each gives NULL if it has nothing to suggest. */

const char *conversion_advice(const Type *from, const Type *to);
const char *call_advice(const char *name, Types arguments);
const char *continuity_advice(int needed);
