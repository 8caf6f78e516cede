/* The top-level declarations of variables and structs. */
#include "frontend/checker.h"
#include <string.h>

static bool flag_names(const char *flag, const char *name)
{
    size_t length = strlen(name);
    return strncmp(flag, name, length) == 0 && flag[length] == '=';
}

/* The value that the last --C flag for this constant gives, or NULL. */
static Expr *check_override(Context *context, const Token *name, const Type *type)
{
    const FrontendOptions *options = context->checker->options;
    for (int i = options->constants.count - 1; i >= 0; i--) {
        if (!flag_names(options->constants.items[i], name->text))
            continue;
        const char *text = options->constants.items[i] + strlen(name->text) + 1;
        const Source *source = source_of_text(arena_format("--C%s", name->text), text, strlen(text));
        const Syntax *value = parse_expression(source);
        if (!value)
            return failed_expr(name->span);
        if (type == type_string && value->kind == SYNTAX_NAME && look_up(context, value->token->text).count == 0)
            return refuse(value->span, "a string needs its quotes, as in --C%s='\"%s\"'", name->text, source->text);
        return check_as(context, value, type, arena_format("the value of `%s`", name->text));
    }
    return NULL;
}

void check_constant_flags(const Checker *checker)
{
    Variables globals = checker->program->globals;
    for (int i = 0; i < checker->options->constants.count; i++) {
        const char *flag = checker->options->constants.items[i];
        Spelling spelling = {.misspelt = intern(flag, strcspn(flag, "="))};
        bool is_known = false;
        for (int k = 0; k < globals.count; k++) {
            if (globals.items[k]->kind == VARIABLE_CONSTANT && !globals.items[k]->span.source->is_library) {
                is_known |= globals.items[k]->name == spelling.misspelt;
                offer_spelling(&spelling, globals.items[k]->name);
            }
        }
        if (!is_known)
            report_error((Span){0}, "--C%s: the program has no constant `%s`%s", flag, spelling.misspelt,
                         with_advice(spelling_advice(&spelling)));
    }
}

static bool require_constant(const Expr *value, const char *subject)
{
    const Expr *inconstant = find_inconstant(value);
    if (inconstant)
        report_error(inconstant->span,
                     "%s must be a constant expression, made of literals, `const` names and built-ins", subject);
    return !inconstant;
}

static Variable *check_constant(Context *context, const Syntax *syntax)
{
    const Token *name = syntax->token;
    const char *subject = arena_format("the value of `%s`", name->text);
    const Type *type = read_type_or_placeholder(context, syntax->type);
    Expr *value = NULL;
    if (syntax->value) {
        value = is_placeholder(type) ? check_expr(context, syntax->value, NULL)
                                     : check_as(context, syntax->value, type, subject);
        type = require_constant(value, subject) ? value->type : type_error;
    }
    Expr *given =
        is_placeholder(type) || context->module->source->is_library ? NULL : check_override(context, name, type);
    if (given)
        value = require_constant(given, subject) ? given : failed_expr(given->span);
    if (!value)
        value = refuse(name->span, "the constant `%s` has no value; give it one here, or with --C%s=VALUE", name->text,
                       name->text);
    /* The run's `exp` or `log` may round otherwise, and a constant must equal the shapes that it gave. */
    Expr *folded = fold(context->checker, value);
    if (folded && is_number_type(value->type))
        value = folded;
    Variable *constant = define_variable(context, VARIABLE_CONSTANT, name, type_auto, value);
    if (type == type_error)
        constant->type = type_error;
    facts_of(context->checker, constant)->value = folded;
    return constant;
}

/* Each member of a struct is an input of its own. */
static bool suits_input(const Type *type)
{
    if (is_mesh_element(type))
        return false;
    for (int i = 0; i < type->member_count; i++)
        if (!suits_input(type->members[i].type))
            return false;
    if (type->kind == TYPE_FIXED)
        return !holds_kind(type, TYPE_STRUCT) && !holds_kind(type, TYPE_STRAND);
    return type->kind == TYPE_STRUCT || type == type_string || !file_obstacle(type);
}

static Variable *check_input(Context *context, const Syntax *syntax)
{
    Variable *input = check_variable(context, VARIABLE_INPUT, syntax);
    input->description = syntax->detail ? syntax->detail->text : NULL;
    const Type *type = input->type;
    if (!suits_input(type)) {
        report_error(input->span, "the input `%s` cannot be %s%s", input->name, type_name(type),
                     with_advice(type->kind == TYPE_FIELD ? "take an image, and convolve it" : NULL));
    } else if (input->initial && input->initial->kind == EXPR_LOAD) {
        const Expr *file = input->initial->operands.items[0];
        if (file->kind != EXPR_LITERAL)
            report_error(file->span, "the name of an input's default file must be a constant string");
    } else if (input->initial) {
        require_constant(input->initial, arena_format("the default of `%s`, unless it is a load,", input->name));
    }
    return input;
}

static Variable *check_field_function(Context *context, const Syntax *syntax)
{
    const Type *type = read_type(context, syntax->type);
    if (type != type_error && type->kind != TYPE_FIELD)
        type = refuse_type(syntax->type->span,
                           "only a field is defined by its position; a function begins with `function`");
    bool is_field = type != type_error;
    Context inner = nested_context(context);
    inner.place = PLACE_FIELD_FUNCTION;
    const Variable *position = declare_parameter(&inner, VARIABLE_LOCAL, syntax->detail,
                                                 is_field ? type_position(type->dimension) : type_error);
    Expr *value = check_as(&inner, syntax->value, is_field ? type->element : type_error,
                           arena_format("the value of `%s` at a position", syntax->token->text));
    Expr *field = new_expr(EXPR_FIELD_FUNCTION, type, syntax->span, EXPRS(value));
    field->variable = position;
    return define_variable(context, VARIABLE_GLOBAL, syntax->token, type, field);
}

void mark_output(Variable *variable)
{
    const Type *type = variable->type;
    variable->is_output = true;
    const char *obstacle = file_obstacle(type);
    if (variable->kind == VARIABLE_STATE && holds_kind(type, TYPE_STRUCT))
        obstacle = "a strand's output holds numbers; `main` can make a table of several";
    if (obstacle)
        report_error(variable->span, "the output `%s` cannot be %s: %s", variable->name, type_name(type), obstacle);
}

static Variable *check_global_variable(Context *context, const Syntax *syntax)
{
    switch (syntax->kind) {
    case SYNTAX_CONSTANT:
        return check_constant(context, syntax);
    case SYNTAX_INPUT:
        return check_input(context, syntax);
    case SYNTAX_FIELD_FUNCTION:
        return check_field_function(context, syntax);
    default:
        return check_variable(context, VARIABLE_GLOBAL, syntax);
    }
}

void check_global(Context *context, const Syntax *syntax)
{
    Variable *global = check_global_variable(context, syntax);
    if (global->kind == VARIABLE_GLOBAL && holds_kind(global->type, TYPE_STRAND))
        report_error(global->span, "the global `%s` cannot hold a strand", global->name);
    if (syntax->kind == SYNTAX_OUTPUT)
        mark_output(global);
    PUSH(context->checker->program->globals, global);
}

void check_struct(Context *context, const Syntax *syntax)
{
    LIST(Member) members = {0};
    Table names = {0};
    for (int i = 0; i < syntax->items.count; i++) {
        const Token *name = syntax->items.items[i]->token;
        if (i == MAX_MEMBERS) {
            PUSH(members,
                 (Member){name->text, refuse_type(name->span, "too many members: the limit is %d", MAX_MEMBERS)});
            break;
        }
        const Type *type = read_type(context, syntax->items.items[i]->type);
        if (is_static(type))
            type = refuse_type(name->span, "the member `%s` cannot be a field or a kernel", name->text);
        void **seen = table_slot(&names, &name->text, sizeof name->text);
        if (is_declarable(name) && *seen)
            report_error(name->span, "the struct already has a member `%s`", name->text);
        *seen = &members;
        PUSH(members, (Member){name->text, type});
    }
    const Token *name = syntax->token;
    const Type *type = members.count > 0
                           ? within_limits(type_struct(name->text, members.items, members.count), name->span)
                           : refuse_type(name->span, "the struct `%s` needs a member", name->text);
    declare(context, name, (Symbol){.kind = SYMBOL_STRUCT, .type = type});
}
