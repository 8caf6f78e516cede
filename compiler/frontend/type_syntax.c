/* Reads a type from the name with suffixes that the parser made of it. */
#include "frontend/checker.h"
#include <string.h>

const Type *const type_auto = &(const Type){.kind = TYPE_STRUCT, .name = "auto"};
const Type *const type_any_tensor = &(const Type){.kind = TYPE_STRUCT, .name = "tensor"};

bool is_placeholder(const Type *type)
{
    const Type *core = type->element ? type->element : type;
    return core == type_auto || core == type_any_tensor;
}

bool names_strand(const Context *context, const Token *name)
{
    const Checker *checker = context->checker;
    return checker->strand && checker->strand->name == name->text && name->span.source == checker->program->source;
}

int read_continuity(const Syntax *syntax)
{
    if (syntax->detail->integer <= MAX_CONTINUITY)
        return (int)syntax->detail->integer;
    report_error(syntax->detail->span, "this continuity is too high: the limit is %d", MAX_CONTINUITY);
    return 0;
}

const Type *read_shape(Context *context, const Syntax *index)
{
    int *shape = NEW_ARRAY(int, index->items.count);
    for (int i = 0; i < index->items.count; i++) {
        const Syntax *item = index->items.items[i];
        int64_t size = 0;
        if (!read_constant_int(context, item, "a tensor's dimension", &size))
            return type_error;
        if (size < 2)
            return refuse_type(item->span, "a tensor's dimension must be above 1, but this is %lld", (long long)size);
        shape[i] = size > INT_MAX ? INT_MAX : (int)size;
    }
    return checked_tensor(index->items.count, shape, index->span);
}

static bool starts_with_word(const Syntax *syntax, const char *word)
{
    return (syntax->kind == SYNTAX_NAME || syntax->kind == SYNTAX_CONTINUITY) && strcmp(syntax->token->text, word) == 0;
}

/* `image(d)` or `field#k(d)`, which a shape completes. */
static bool is_space(const Syntax *syntax)
{
    return syntax->kind == SYNTAX_CALL && syntax->items.count == 1 &&
           (is_name(syntax->value, "image") || starts_with_word(syntax->value, "field"));
}

static const Type *read_spatial(Context *context, const Syntax *space, const Type *tensor)
{
    const Syntax *word = space->value, *axes = space->items.items[0];
    int64_t dimension = 0;
    if (!read_constant_int(context, axes, "a dimension", &dimension) || tensor == type_error)
        return type_error;
    if (dimension < 1 || dimension > MAX_DIMENSION)
        return refuse_type(axes->span, "a dimension must be 1, 2 or 3, but this is %lld", (long long)dimension);
    if (is_name(word, "image"))
        return type_image((int)dimension, tensor);
    return type_field(word->kind == SYNTAX_CONTINUITY ? read_continuity(word) : SMOOTH, (int)dimension, tensor);
}

static const Type *read_indexed(Context *context, const Syntax *syntax)
{
    if (is_name(syntax->value, "tensor"))
        return read_shape(context, syntax);
    if (is_space(syntax->value))
        return read_spatial(context, syntax->value, read_shape(context, syntax));

    const Type *element = read_type(context, syntax->value);
    if (syntax->items.count == 0)
        return checked_sequence(element, syntax->span);
    if (syntax->items.count > 1)
        return refuse_type(syntax->span, "a fixed sequence has one length; write T[m][n], or tensor[m,n] for a matrix");
    int64_t length = 0;
    if (!read_constant_int(context, syntax->items.items[0], "a sequence's length", &length))
        return type_error;
    return checked_fixed(element, length, syntax->span);
}

static const Type *refuse_incomplete(const Syntax *syntax)
{
    static const struct {
        const char *word, *example;
    } examples[] = {
        {"tensor", "tensor[3,3]"}, {"image", "image(2)[]"}, {"field", "field#1(3)[]"}, {"kernel", "kernel#2"}};
    const Syntax *first = syntax;
    while (first->kind != SYNTAX_NAME && first->kind != SYNTAX_CONTINUITY)
        first = first->value;
    const char *advice = foreign_word_advice(first->token);
    for (int i = 0; i < COUNT_OF(examples); i++)
        if (starts_with_word(first, examples[i].word))
            advice = arena_format("one is written like %s", examples[i].example);
    if (is_name(first, "auto") && first->token->is_reserved)
        advice = "`auto` stands alone, for the type of a variable, a function's parameter or its result";
    return refuse_type(syntax->span, "`%s` is not a type%s", source_text(syntax->span), with_advice(advice));
}

static const Type *read_word(Context *context, const Syntax *syntax)
{
    const Token *word = syntax->token;
    const Type *const named[] = {
        type_bool,
        type_int,
        type_long,
        type_string,
        type_real,
        type_mesh,
        type_vector(2),
        type_vector(3),
        type_vector(4),
        type_tensor(2, (int[]){2, 2}),
        type_tensor(2, (int[]){3, 3}),
        type_tensor(2, (int[]){4, 4}),
    };
    Spelling spelling = {.misspelt = word->text};
    for (int i = 0; i < COUNT_OF(named); i++) {
        if (word->is_reserved && is_name(syntax, type_name(named[i])))
            return named[i];
        offer_spelling(&spelling, type_name(named[i]));
    }
    const Strand *strand = context->checker->strand;
    if (names_strand(context, word) || (strand && is_name(syntax, "strand")))
        return type_strand(strand->name);
    Symbols found = look_up(context, word->text);
    if (found.count > 0 && found.items[0]->kind == SYMBOL_STRUCT)
        return resolve_name(context, word).count > 0 ? found.items[0]->type : type_error;
    if (word->is_reserved || foreign_word_advice(word))
        return refuse_incomplete(syntax);

    if (strand)
        offer_spelling(&spelling, strand->name);
    if (!spelling.nearest)
        offer_visible_names(context, &spelling);
    return refuse_type(word->span, "`%s` is not a type%s", word->text, with_advice(spelling_advice(&spelling)));
}

const Type *read_type(Context *context, const Syntax *syntax)
{
    if (syntax->kind == SYNTAX_NAME)
        return read_word(context, syntax);
    if (syntax->kind == SYNTAX_INDEX)
        return read_indexed(context, syntax);
    if (starts_with_word(syntax, "kernel"))
        return type_kernel(read_continuity(syntax));
    return refuse_incomplete(syntax);
}

const Type *read_type_or_placeholder(Context *context, const Syntax *syntax)
{
    if (is_name(syntax, "auto") && syntax->token->is_reserved)
        return type_auto;
    if (context->module->source->is_library) {
        if (is_name(syntax, "tensor"))
            return type_any_tensor;
        if (is_space(syntax) && is_name(syntax->value, "image"))
            return read_spatial(context, syntax, type_any_tensor);
        if (syntax->kind == SYNTAX_INDEX && syntax->items.count == 0 && is_name(syntax->value, "auto"))
            return type_sequence(type_auto);
    }
    return read_type(context, syntax);
}
