/* Matching arguments against one overload, be it a built-in's patterns or a function's parameters. */
#include "frontend/signatures.h"
#include <math.h>
#include <string.h>

static void declare_value(Checker *checker, const char *name, const Expr *value)
{
    add_symbol(checker, &checker->builtins,
               (Symbol){.kind = SYMBOL_VALUE, .name = intern_string(name), .value = value});
}

static void declare_kernels(Checker *checker)
{
    static const struct {
        const char *name, *kernel;
        int extra_continuity;
    } kernels[] = {
        {"tent", "tent", 0},       {"ctmr", "ctmr", 0},   {"bspln3", "bspln3", 0}, {"bspln5", "bspln5", 0},
        {"c4hexic", "c4hexic", 0}, {"c1tent", "tent", 1}, {"c2tent", "tent", 2},   {"c2ctmr", "ctmr", 1},
    };
    for (int i = 0; i < COUNT_OF(kernels); i++) {
        const Kernel *kernel = kernel_named(kernels[i].kernel);
        Expr *value =
            new_expr(EXPR_KERNEL, type_kernel(kernel->continuity + kernels[i].extra_continuity), (Span){0}, (Exprs){0});
        value->kernel = kernel;
        declare_value(checker, kernels[i].name, value);
    }
}

static void declare_signatures(Checker *checker, const Signature *table)
{
    int count = 0;
    while (table[count].name)
        count++;
    /* Backwards, because the newest overload is tried first and wins a tie. */
    for (int i = count - 1; i >= 0; i--) {
        const char *name = intern_string(table[i].name);
        add_symbol(checker, &checker->builtins, (Symbol){.kind = SYMBOL_BUILTIN, .name = name, .signature = &table[i]});
    }
}

void declare_builtins(Checker *checker)
{
    const Signature *const tables[] = {library_signatures, mesh_signatures,     strand_signatures, file_signatures,
                                       field_signatures,   sequence_signatures, tensor_signatures, number_signatures};
    for (int i = 0; i < COUNT_OF(tables); i++)
        declare_signatures(checker, tables[i]);
    declare_kernels(checker);
    declare_value(checker, "pi", new_real((Span){0}, M_PI));
    declare_value(checker, "nan", new_builtin(BUILTIN_NAN, type_real, (Span){0}, (Exprs){0}));
}

Expr *applied(const Application *use, const Type *type)
{
    return new_builtin((Builtin)use->signature->operation, type, use->span, use->operands);
}

const Type *operand_type(const Application *use, int index)
{
    return use->operands.items[index]->type;
}

Expr *as_dynamic(Expr *sequence)
{
    return convert(sequence, type_sequence(sequence->type->element));
}

static Pattern pattern_at(const Signature *signature, int index)
{
    for (int i = 1; i <= index && i < MAX_PATTERNS; i++)
        if (signature->parameters[i] == MORE)
            return signature->parameters[i - 1];
    return index < MAX_PATTERNS ? signature->parameters[index] : NOTHING;
}

/* The types that the arguments give to the patterns which are the same throughout a signature. */
typedef struct {
    const Type *integer, *ints, *tensor, *space;
} Bindings;

static const Type *as_tensor(const Type *type)
{
    return type->kind == TYPE_TENSOR ? type : type_real;
}

static void bind(Bindings *bound, Pattern pattern, const Type *type)
{
    if (pattern == INTEGER && bound->integer != type_long)
        bound->integer = type == type_long ? type_long : type_int;
    else if (pattern == INTS && is_index(type))
        bound->ints = type;
    else if (pattern == TENSOR)
        bound->tensor = as_tensor(type);
    else if ((pattern == IMAGE && type->kind == TYPE_IMAGE) || (pattern == A_FIELD && type->kind == TYPE_FIELD))
        bound->space = type;
}

/* The type that the pattern asks of an argument of this type, or NULL. */
static const Type *instantiate(const Bindings *bound, Pattern pattern, const Type *type)
{
    const Type *space = bound->space;
    switch (pattern) {
    case BOOL:
        return type_bool;
    case INT:
        return type_int;
    case LONG:
        return type_long;
    case REAL:
        return type_real;
    case STRING:
        return type_string;
    case MESH:
        return type_mesh;
    case INTEGER:
        return bound->integer;
    case INTS:
        return bound->ints;
    case TENSOR:
        return bound->tensor;
    case IMAGE:
        return space;
    case POSITION:
        return space ? type_position(space->dimension) : NULL;
    case INDEX:
        return space ? type_fixed(type_int, space->dimension) : NULL;
    case SAMPLE:
        return space ? space->element : NULL;
    case A_TENSOR:
        return as_tensor(type);
    case A_SEQUENCE:
        return is_sequence(type) ? type : NULL;
    case ANYTHING:
        return type;
    case A_KERNEL:
        return type->kind == TYPE_KERNEL ? type : NULL;
    case A_FIELD:
        return type->kind == TYPE_FIELD ? type : NULL;
    default:
        return NULL;
    }
}

static void take_argument(Match *match, const Expr *argument, const Type *parameter, int surcharge)
{
    int cost = parameter ? conversion_cost(argument, parameter) : NO_MATCH;
    match->cost = cost == NO_MATCH || match->cost == NO_MATCH ? NO_MATCH : match->cost + cost + surcharge;
    if (match->cost != NO_MATCH)
        PUSH(match->parameters, parameter);
}

static Match match_builtin(const Symbol *symbol, Exprs arguments)
{
    const Signature *signature = symbol->signature;
    Match match = {.symbol = symbol};
    if (arguments.count < MAX_PATTERNS && signature->parameters[arguments.count] != NOTHING &&
        signature->parameters[arguments.count] != MORE)
        match.cost = NO_MATCH;
    Bindings bound = {0};
    for (int i = 0; i < arguments.count; i++)
        bind(&bound, pattern_at(signature, i), arguments.items[i]->type);
    for (int i = 0; i < arguments.count; i++)
        take_argument(&match, arguments.items[i],
                      instantiate(&bound, pattern_at(signature, i), arguments.items[i]->type), EXACT_COST);
    match.result = instantiate(&bound, signature->result, type_error);
    return match;
}

/* `tensor` is the type that type_any_tensor has in this call, or NULL until an argument gives it one. */
static const Type *fill_placeholder(const Type *placeholder, const Type *type, const Type **tensor)
{
    if (placeholder == type_auto)
        return type;
    if (placeholder->kind == TYPE_SEQUENCE)
        return is_sequence(type) ? type : NULL;
    if (!*tensor)
        *tensor = as_tensor(type->kind == TYPE_IMAGE ? type->element : type);
    return placeholder->kind == TYPE_IMAGE ? type_image(placeholder->dimension, *tensor) : *tensor;
}

static Match match_function(const Symbol *symbol, Exprs arguments)
{
    Types parameters = symbol->definition->parameters;
    Match match = {.symbol = symbol, .cost = parameters.count == arguments.count ? EXACT_COST : NO_MATCH};
    const Type *tensor = NULL;
    for (int i = 0; i < arguments.count && match.cost != NO_MATCH; i++) {
        const Type *parameter = parameters.items[i];
        if (is_placeholder(parameter))
            take_argument(&match, arguments.items[i], fill_placeholder(parameter, arguments.items[i]->type, &tensor),
                          parameter == type_auto ? AUTO_COST : PATTERN_COST);
        else
            take_argument(&match, arguments.items[i], parameter, EXACT_COST);
    }
    return match;
}

Match match_overload(const Symbol *symbol, Exprs arguments)
{
    return symbol->kind == SYMBOL_BUILTIN ? match_builtin(symbol, arguments) : match_function(symbol, arguments);
}

const Type *expected_argument(const Symbol *symbol, int index, const Type *expected)
{
    if (symbol->kind == SYMBOL_FUNCTION) {
        Types parameters = symbol->definition->parameters;
        const Type *parameter = index < parameters.count ? parameters.items[index] : NULL;
        return parameter && parameter->element && !is_placeholder(parameter) ? parameter : NULL;
    }
    const Signature *signature = symbol->signature;
    Pattern pattern = pattern_at(signature, index);
    if (!expected || expected == type_error)
        return expected;
    if (expected->kind == TYPE_IMAGE && pattern == IMAGE && signature->result == IMAGE)
        return expected;
    if (expected->kind == TYPE_FIELD && pattern == IMAGE && signature->operation == BUILTIN_CONVOLVE)
        return type_image(expected->dimension, expected->element);
    if (expected->kind == TYPE_FIELD && pattern == TENSOR && signature->result == TENSOR)
        return expected;
    return NULL;
}

const char *describe_parameters(const Symbol *symbol)
{
    static const char *const pattern_names[] = {
        [BOOL] = "bool",       [INT] = "int",
        [LONG] = "long",       [REAL] = "real",
        [STRING] = "string",   [INTEGER] = "integer",
        [INTS] = "int[n]",     [TENSOR] = "tensor",
        [IMAGE] = "image",     [POSITION] = "position",
        [INDEX] = "index",     [SAMPLE] = "sample",
        [A_TENSOR] = "tensor", [A_SEQUENCE] = "sequence",
        [A_KERNEL] = "kernel", [A_FIELD] = "field",
        [ANYTHING] = "auto",   [MORE] = "...",
        [MESH] = "mesh",
    };
    Text text = {0};
    if (symbol->kind == SYMBOL_BUILTIN) {
        const Pattern *patterns = symbol->signature->parameters;
        for (int i = 0; i < MAX_PATTERNS && patterns[i] != NOTHING; i++)
            text_append(&text, "%s%s", i > 0 ? ", " : "", pattern_names[patterns[i]]);
    } else {
        SyntaxList parameters = symbol->definition->syntax->items;
        for (int i = 0; i < parameters.count; i++)
            text_append(&text, "%s%s", i > 0 ? ", " : "", source_text(parameters.items[i]->type->span));
    }
    return arena_format("(%s)", text_string(&text));
}
