/* The modifiers that follow a comprehension, a reduction or an image, in any order. */
#include "frontend/signatures.h"
#include <string.h>

/* The calls of the modifiers, in the order written. */
typedef struct {
    const Syntax *base;
    SyntaxList calls;
    const Syntax *input_split, *merge;
    Expr *split_image;
} Chain;

static const char *name_of(const Syntax *call)
{
    return call->value->token->text;
}

static bool is_call_of(const Syntax *syntax, const char *name)
{
    return syntax->kind == SYNTAX_CALL && syntax->value->kind == SYNTAX_MEMBER && strcmp(name_of(syntax), name) == 0;
}

static void unchain(Chain *chain, const Syntax *syntax)
{
    if (syntax->kind != SYNTAX_CALL || syntax->value->kind != SYNTAX_MEMBER || is_call_of(syntax, "into")) {
        chain->base = syntax;
        return;
    }
    unchain(chain, syntax->value->value);
    PUSH(chain->calls, syntax);
}

static Expr *stored_as(Expr *image, const Syntax *call)
{
    static const char *const stored_names[] = {
        [STORED_UINT8] = "uint8", [STORED_INT16] = "int16", [STORED_UINT16] = "uint16",
        [STORED_INT32] = "int32", [STORED_FLOAT] = "float", [STORED_DOUBLE] = "double",
    };
    Span span = call->value->token->span;
    if (image->type->kind != TYPE_IMAGE)
        return refuse(span, "`.as` follows an image, but this is %s", type_name(image->type));
    for (int i = 0; i < COUNT_OF(stored_names); i++) {
        if (call->items.count == 1 && is_name(call->items.items[0], stored_names[i])) {
            Expr *stored = new_builtin(BUILTIN_STORE_AS, image->type, call->span, EXPRS(image));
            stored->integer = i;
            return stored;
        }
    }
    return refuse(span, "`.as` takes one of uint8, int16, uint16, int32, float and double");
}

static Expr *with_all_stored_types(Expr *value, const Chain *chain)
{
    for (int i = 0; i < chain->calls.count && !has_failed(value); i++)
        if (is_call_of(chain->calls.items[i], "as"))
            value = stored_as(value, chain->calls.items[i]);
    return value;
}

static Expr *modified(Modifier modifier, const Syntax *call, Exprs operands)
{
    if (any_failed(operands))
        return failed_expr(call->span);
    Expr *result = new_builtin(BUILTIN_MODIFIED, operands.items[0]->type, call->span, operands);
    result->integer = modifier;
    return result;
}

static Expr *at_least(const Context *context, Expr *number, int least, const char *subject)
{
    number = has_failed(number) ? number : coerce(number, type_int, subject);
    const Expr *known = has_failed(number) || find_inconstant(number) ? NULL : fold(context->checker, number);
    return known && known->integer < least ? refuse(number->span, "%s must be at least %d", subject, least) : number;
}

static Expr *check_at_least(Context *context, const Syntax *syntax, int least, const char *subject)
{
    return at_least(context, check_expr(context, syntax, type_int), least, subject);
}

/* `first` is the checked first count, or NULL if the counts follow an image. */
static Expr *block_counts(Context *context, const Syntax *call, Expr *first)
{
    Exprs counts = {0};
    if (first)
        PUSH(counts, at_least(context, first, 1, "a count of blocks"));
    for (int i = 1; i < call->items.count; i++)
        PUSH(counts, check_at_least(context, call->items.items[i], 1, "a count of blocks"));
    return any_failed(counts) ? failed_expr(call->span)
                              : new_expr(EXPR_AGGREGATE, type_fixed(type_int, counts.count), call->span, counts);
}

static Expr *check_split(Context *context, Chain *chain, Expr *value, const Syntax *call)
{
    int count = call->items.count;
    Expr *first = count ? check_expr(context, call->items.items[0], NULL) : NULL;
    if (first && has_failed(first))
        return first;
    if (first && first->type->kind == TYPE_IMAGE) {
        if (count != 1 + first->type->dimension)
            return refuse(call->span, "`.split` takes a count of blocks for each of this image's %d axes",
                          first->type->dimension);
        chain->input_split = call;
        chain->split_image = first;
        return value;
    }
    int axes = value->type->kind == TYPE_IMAGE ? value->type->dimension : is_sequence(value->type) ? 1 : 0;
    if (axes ? count != axes : count < 1 || count > MAX_DIMENSION)
        return refuse(call->span, "`.split` takes a count of blocks for each axis, and this has %s",
                      axes ? arena_format("%d", axes) : "from 1 to 3");
    return modified(MODIFIER_SPLIT, call, EXPRS(value, block_counts(context, call, first)));
}

static Expr *check_halo(Context *context, Expr *value, const Syntax *call)
{
    Expr *input = call->items.count == 2 ? check_expr(context, call->items.items[0], NULL) : NULL;
    if (input && has_failed(input))
        return input;
    if (!input || (input->type->kind != TYPE_IMAGE && input->type->kind != TYPE_SEQUENCE))
        return refuse(call->span,
                      "`.halo` takes an image or a dynamic sequence, and how far outside a block it is read");
    return modified(MODIFIER_HALO, call,
                    EXPRS(value, check_at_least(context, call->items.items[1], 0, "a halo"), input));
}

static Expr *check_place(Context *context, Expr *value, const Syntax *call)
{
    SyntaxList items = call->items;
    if (items.count == 1 && is_name(items.items[0], "cpu"))
        return modified(MODIFIER_ON_CPU, call, EXPRS(value));
    if (items.count < 1 || items.count > 2 || !is_name(items.items[0], "gpu"))
        return refuse(call->span, "`.on` takes cpu, gpu, or gpu and its number");
    Expr *number = items.count == 2 ? check_at_least(context, items.items[1], 0, "a GPU's number") : value;
    return has_failed(number) ? number : value;
}

static Expr *apply_modifier(Context *context, Chain *chain, Expr *value, const Syntax *call)
{
    if (is_call_of(call, "split"))
        return check_split(context, chain, value, call);
    if (is_call_of(call, "halo"))
        return check_halo(context, value, call);
    if (is_call_of(call, "on"))
        return check_place(context, value, call);
    if (is_call_of(call, "output_halo"))
        return call->items.count == 1
                   ? modified(MODIFIER_OUTPUT_HALO, call,
                              EXPRS(value, check_at_least(context, call->items.items[0], 0, "a halo")))
                   : refuse(call->span, "`.output_halo` takes the number of extra layers");
    return value;
}

static Expr *operand_variable(Context *context, const Syntax *call, const Type *type)
{
    Context inner = nested_context(context);
    return use_variable(context, declare_variable(&inner, VARIABLE_LOCAL, call->value->token, type), call->span);
}

static Expr *eye_in(Context *context, Expr *image, const Syntax *syntax)
{
    Expr *camera = check_expr(context, syntax, NULL);
    if (has_failed(camera))
        return camera;
    if (camera->type->kind != TYPE_STRUCT || strcmp(type_name(camera->type), "Camera") != 0)
        return refuse(syntax->span, "`.merge` orders blocks from a Camera, but this is %s", type_name(camera->type));
    if (image->type->dimension != 3)
        return refuse(syntax->span, "only the blocks of a 3-D image have an order from a camera");
    return call_prelude(context, "_eye_index", syntax->span, EXPRS(image, camera));
}

static Expr *split_input(Context *context, const Chain *chain, Expr *body)
{
    const Syntax *merge = chain->merge;
    if (context->is_in_worker)
        return refuse(merge->span, "a worker cannot split an input; do that in a global or in main");
    if (merge->items.count < 1 || merge->items.count > 2)
        return refuse(merge->span, "`.merge` takes a function, and perhaps a camera");
    Expr *f = check_argument(context, merge->items.items[0], NULL);
    if (!has_failed(f) && !overloads_in(context->checker, f->type).count)
        return refuse(f->span, "`.merge` takes a function, but this is %s", type_name(f->type));
    Expr *image = operand_variable(context, merge, chain->split_image->type);
    Expr *earlier = operand_variable(context, merge, body->type), *later = operand_variable(context, merge, body->type);
    bool is_whole = body->type->kind != TYPE_IMAGE && body->type->kind != TYPE_SEQUENCE;
    Expr *merged =
        call_prelude(context, is_whole ? "_merged_values" : "_merged", merge->span, EXPRS(f, earlier, later));
    Exprs operands = EXPRS(body, chain->split_image, block_counts(context, chain->input_split, NULL), image, earlier,
                           later, has_failed(merged) ? merged : coerce(merged, body->type, "what `.merge` gives"));
    if (merge->items.count == 2)
        PUSH(operands, eye_in(context, image, merge->items.items[1]));
    return any_failed(operands) ? failed_expr(merge->span)
                                : new_builtin(BUILTIN_SPLIT_INPUT, body->type, merge->span, operands);
}

static bool is_parallel(const Syntax *syntax, const Expr *value)
{
    return syntax->kind == SYNTAX_COMPREHENSION || syntax->kind == SYNTAX_IMAGE_COMPREHENSION ||
           is_call_of(syntax, "into") || value->kind == EXPR_REDUCE ||
           (syntax->kind == SYNTAX_CALL && is_name(syntax->value, "reduce"));
}

/* Reports the first modifier that is unknown, out of place or repeated. */
static bool is_sound(Chain *chain, const Expr *value)
{
    static const char *const names[] = {"as", "halo", "split", "merge", "output_halo", "on"};
    enum { FIRST_SINGLE = 2 };
    unsigned seen = 0;
    for (int i = 0; i < chain->calls.count; i++) {
        const Syntax *call = chain->calls.items[i];
        const Token *name = call->value->token;
        Spelling spelling = {.misspelt = name->text};
        int which = 0;
        for (; which < COUNT_OF(names) && strcmp(name->text, names[which]) != 0; which++)
            offer_spelling(&spelling, names[which]);
        if (which == COUNT_OF(names))
            refuse(name->span, "there is no modifier `.%s`%s", name->text, with_advice(spelling_advice(&spelling)));
        else if (which > 0 && !is_parallel(chain->base, value))
            refuse(name->span, "`.%s` follows a comprehension or a reduction", name->text);
        else if (which >= FIRST_SINGLE && seen >> which & 1)
            refuse(name->span, "`.%s` is given twice", name->text);
        else {
            seen |= 1U << which;
            chain->merge = is_call_of(call, "merge") ? call : chain->merge;
            continue;
        }
        return false;
    }
    return true;
}

/* A stored type applies to the merged image, and otherwise goes next to its comprehension, which then stores it so. */
Expr *check_modifier(Context *context, const Syntax *call)
{
    Chain chain = {0};
    unchain(&chain, call);
    Expr *value = check_expr(context, chain.base, NULL);
    if (has_failed(value) || !is_sound(&chain, value))
        return failed_expr(call->span);
    if (!chain.merge)
        value = with_all_stored_types(value, &chain);
    for (int i = 0; i < chain.calls.count && !has_failed(value); i++)
        value = apply_modifier(context, &chain, value, chain.calls.items[i]);
    if (has_failed(value) || (!chain.merge && !chain.input_split))
        return value;
    if (!chain.merge || !chain.input_split)
        return refuse(call->span, "`.split` of an input and `.merge` go together, as in .split(u, 2, 2, 2).merge(max)");
    return with_all_stored_types(split_input(context, &chain, value), &chain);
}
