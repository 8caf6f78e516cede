/* Ops on numbers, for one value or across lanes. */
#include "codegen/emitter.h"
#include <math.h>
#include <string.h>

/* Up to this power, multiplying rounds about as well as libmvec's `pow`. */
enum { LEAST_NORMAL_EXPONENT = -86, HIGHEST_MULTIPLIED_POWER = 8 };

static const char *const infix[OP_COUNT] = {
    [OP_ADD] = "+",  [OP_SUBTRACT] = "-",    [OP_MULTIPLY] = "*",    [OP_DIVIDE] = "/",
    [OP_LESS] = "<", [OP_LESS_EQUAL] = "<=", [OP_EQUAL] = "==",      [OP_AND] = "&",
    [OP_OR] = "|",   [OP_XOR] = "^",         [OP_SHIFT_LEFT] = "<<", [OP_SHIFT_RIGHT] = ">>",
};

/* Beside a vector, C takes a uniform number as it is. */
static const char *infix_operand(Emitter *e, const Node *node, int index)
{
    const Node *input = operand(node, index);
    bool may_be_scalar = input->variance == UNIFORM && input->type != type_bool &&
                         (index || node->op != OP_SHIFT_LEFT) && (index || node->op != OP_SHIFT_RIGHT) &&
                         operand(node, !index)->variance != UNIFORM;
    return !is_varying(node) || is_varying(input) || may_be_scalar ? term(e, input) : across(e, input);
}

const char *wrapping(const Emitter *e, const Type *type, const char *a, const char *symbol, const char *b)
{
    if (!e->is_on_device || !is_integer(type))
        return arena_format("%s %s %s", a, symbol, b);
    return arena_format("VIZ_WRAP%d(%s, %s, %s)", integer_bits(e->unit->module, type), a, symbol, b);
}

static const char *infix_expression(Emitter *e, const Node *node)
{
    const char *a = infix_operand(e, node, 0), *b = infix_operand(e, node, 1);
    if (node->op == OP_ADD || node->op == OP_SUBTRACT || node->op == OP_MULTIPLY || node->op == OP_SHIFT_LEFT)
        return wrapping(e, node->type, a, infix[node->op], b);
    const char *expression = arena_format("%s %s %s", a, infix[node->op], b);
    bool compares = node->op == OP_LESS || node->op == OP_LESS_EQUAL || node->op == OP_EQUAL;
    return compares && is_varying(node) ? arena_format("VIZ_MASK(%s)", expression) : expression;
}

/* Whether it is an `exp` that cannot underflow, in any lane. */
static bool is_bounded_exp(const Node *node)
{
    if (node->op != OP_EXP || !is_varying(node) || operand(node, 0)->op != OP_MAX)
        return false;
    FOR_NODES (bound, operand(node, 0)->operands)
        if (is_constant(bound) && bound->attributes.real >= LEAST_NORMAL_EXPONENT)
            return true;
    return false;
}

static bool is_power_of_halves(const Node *node)
{
    if (node->op != OP_POW || !is_varying(node) || !is_constant(operand(node, 1)))
        return false;
    double power = operand(node, 1)->attributes.real;
    return fabs(power) <= HIGHEST_MULTIPLIED_POWER && 2 * power == floor(2 * power);
}

/* A function of lanes.h or functions.h, which has the op's name. */
static const char *call(Emitter *e, const Node *node)
{
    bool is_library = op_has(node->op, LIBRARY);
    Text arguments = {0};
    e->unit->needs[HEADER_FUNCTIONS] |= is_library;
    if (is_power_of_halves(node))
        return arena_format("vreal_pow_halves(%s, %d)", across(e, operand(node, 0)),
                            (int)(2 * operand(node, 1)->attributes.real));
    if (is_library && is_varying(node))
        add_item(&arguments, "%s", e->mask);
    FOR_NODES (input, node->operands)
        add_item(&arguments, "%s",
                 is_varying(node) && node->op == OP_POWI && input->type != type_real
                     ? across_as(e, input, "vlong")
                     : spelled(e, input, is_varying(node)));
    return arena_format("%s%s_%s(%s)", is_varying(node) ? "v" : "", family(e, node->type),
                        is_bounded_exp(node) ? "bounded_exp" : op_info[node->op].text, text_string(&arguments));
}

const char *converted(Emitter *e, const char *expression, const Type *from, const Type *to, bool is_varying)
{
    const char *target = c_type(e, to, is_varying);
    if (strcmp(target, c_type(e, from, is_varying)) == 0)
        return expression;
    if (to == type_bool)
        return arena_format(is_varying ? "VIZ_MASK((%s) != 0)" : "(%s) != 0", expression);
    if (from == type_real)
        return arena_format("%s%s_from_real(%s)", is_varying ? "v" : "", family(e, to), expression);
    if (!is_varying)
        return arena_format("(%s)(%s)", target, expression);
    return arena_format(from == type_bool ? "VIZ_CONVERT((%s) & 1, %s)" : "VIZ_CONVERT(%s, %s)", expression, target);
}

static const char *selection(Emitter *e, const Node *node)
{
    if (is_varying(node) && operand(node, 0)->variance != UNIFORM)
        return call(e, node);
    const char *a = is_varying(node) ? across(e, operand(node, 1)) : term(e, operand(node, 1));
    const char *b = is_varying(node) ? across(e, operand(node, 2)) : term(e, operand(node, 2));
    const char *choice = arena_format("%s ? %s : %s", term(e, operand(node, 0)), a, b);
    if (e->launch || !is_handle(node->type))
        return choice;
    return arena_format("viz_%s_retain(%s)", scalar_member(node->type), choice);
}

/* A table, whose index is made safe because a pure op may run where its check has not. */
static void emit_pick(Emitter *e, const Node *node)
{
    const Node *index = operand(node, 0);
    Values parts = values_slice(node->operands, 1, node->operands.count - 1);
    bool are_constant = true, are_uniform = true;
    FOR_NODES (part, parts) {
        are_constant &= is_constant(part);
        are_uniform &= part->variance == UNIFORM;
    }
    Text items = {0};
    FOR_NODES (part, parts)
        add_item(&items, "%s", spelled(e, part, !are_uniform));
    const char *table = fresh_name(e, "table");
    line(e, "%sconst %s %s[] = {%s};", are_constant ? "static " : "", c_type(e, node->type, !are_uniform), table,
         text_string(&items));

    const char *entry =
        arena_format("%s[(uint64_t)(%s) < %d ? %s : 0]", table, in_lane(e, index), parts.count, in_lane(e, index));
    if (index->variance == UNIFORM) {
        define(e, node, entry);
        return;
    }
    const char *name = declare_zeroed(e, node);
    line(e, "VIZ_ALL_LANES (lane)");
    if (are_uniform)
        line(e, "    VIZ_LANE(%s, lane) = %s%s;", name, node->type == type_bool ? "-" : "", entry);
    else
        line(e, "    VIZ_LANE(%s, lane) = VIZ_LANE(%s, lane);", name, entry);
}

/* Operands and results go through arrays. On the host the first lane does the work. */
static void emit_eigen(Emitter *e, const Node *node)
{
    Text entries = {0};
    FOR_NODES (entry, node->operands)
        add_item(&entries, "%s", across(e, entry));
    const char *matrix = fresh_name(e, "matrix"), *system = fresh_name(e, "eigen");
    e->unit->needs[HEADER_EIGEN] = true;
    line(e, "vreal %s[] = {%s}, %s[%d];", matrix, text_string(&entries), system, node->results.count);
    line(e, "viz_eigen%d(%s, %s);", node->operands.count == 3 ? 2 : 3, matrix, system);
    define_results(e, node, system);
}

static const char *expression_of(Emitter *e, const Node *node)
{
    const Node *a = operand(node, 0), *b = operand(node, node->operands.count - 1);
    bool wide = is_varying(node);
    switch (node->op) {
    case OP_SELECT:
        return selection(e, node);
    case OP_CONVERT:
        return converted(e, spelled(e, a, wide), a->type, node->type, wide);
    case OP_NEGATE:
        if (e->is_on_device && is_integer(node->type))
            return wrapping(e, node->type, "0", "-", value(e, a));
        return arena_format("-%s", a->variance == CONSECUTIVE ? across(e, a) : term(e, a));
    case OP_NOT:
        return wide ? arena_format("vbool_not(%s)", value(e, a)) : arena_format("!%s", term(e, a));
    case OP_DIVIDE:
        if (is_integer(node->type) && (!is_constant(b) || b->attributes.integer == 0 || b->attributes.integer == -1))
            return call(e, node);
        return infix_expression(e, node);
    default:
        return infix[node->op] ? infix_expression(e, node) : call(e, node);
    }
}

bool emit_arithmetic(Emitter *e, const Node *node)
{
    if (node->op == OP_PICK)
        emit_pick(e, node);
    else if (node->op == OP_EIGEN)
        emit_eigen(e, node);
    else if (op_has(node->op, PAIRWISE) && node->op != OP_REDUCE)
        define(e, node, expression_of(e, node));
    else
        return false;
    return true;
}
