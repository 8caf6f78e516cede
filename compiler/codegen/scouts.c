/* The ops that skip empty space. viz/scouts.h has the rest. */
#include "codegen/emitter.h"

typedef struct {
    const Node *body;
    Values found;
} Search;

static void note_scout(Node *node, void *context)
{
    Search *search = context;
    const Node *procedure = enclosing(node->parent, OP_PROCEDURE);
    if ((node->op == OP_SCOUT || node->op == OP_LEAP) && (!procedure || procedure == search->body))
        PUSH(search->found, node);
}

static Values scouts_in(const Node *body)
{
    Search search = {.body = body};
    visit_nodes(body, note_scout, &search);
    return search.found;
}

void declare_scouts(Emitter *e, const Node *body)
{
    Values scouts = scouts_in(body);
    for (int i = 0; i < scouts.count; i++) {
        const char *name = fresh_name(e, op_info[scouts.items[i]->op].text);
        if (e->is_procedure)
            line(e, "VizScout %s = VIZ_FRESH_SCOUT;", name);
        else
            line(e, "VizScout %s = viz_scout_for_box(viz_scout_record(worker, %d));", name, i);
        map_put(&e->scouts, scouts.items[i], (char *)name);
        e->unit->needs[HEADER_SCOUTS] = true;
    }
}

void dismiss_scouts(Emitter *e)
{
    Values scouts = scouts_in(e->launch);
    for (int i = 0; i < scouts.count; i++)
        line(e, "viz_scout_reports(viz_scout_record(worker, %d), &%s);", i,
             (char *)map_get(&e->scouts, scouts.items[i]));
}

static void emit_test(Emitter *e, const Node *node)
{
    const char *mask = e->mask;
    emit_region(e, node->regions[0]);
    e->mask = mask;
}

static void emit_scout(Emitter *e, const Node *node, const char *scout)
{
    FOR_NODES (result, node->results)
        define(e, result, result->type == type_bool ? "vbool_splat(true)" : "vreal_splat(0)");
    open_brace(e, "if (!viz_scout_rests(&%s)) ", scout);
    emit_test(e, node);
    if (node->results.items[0]->type == type_bool)
        line(e, "viz_scout_hears(&%s, %s, %s, %s);", scout, e->mask, value(e, node->results.items[0]),
             node->attributes.integer == 1 ? "true" : "false");
    close_brace(e);
}

static void emit_leap(Emitter *e, const Node *node, const char *scout)
{
    const char *turns = declare_zeroed(e, node->results.items[0]);
    line(e, "if (!viz_scout_rests(&%s))", scout);
    open_brace(e, "do ");
    define_formatted(e, node->regions[0]->parameters.items[0], "%s.turns", scout);
    emit_test(e, node);
    e->indent--;
    line(e, "} while (viz_leap_shortens(&%s, %s == 0));", scout, turns);
}

static const char *corner(Emitter *e, const Node *range, int first, int dimension)
{
    Text list = {0};
    for (int axis = 0; axis < dimension; axis++)
        add_item(&list, "%s", across(e, operand(range, first + axis)));
    return arena_format("(const vreal[]){%s}", text_string(&list));
}

static void emit_range(Emitter *e, const Node *node)
{
    int d = operand(node, 0)->type->dimension;
    const char *range = fresh_name(e, "range");
    const char *low = fresh_name(e, "low");
    bool is_point = values_equal(values_slice(node->operands, 1, d), values_slice(node->operands, 1 + d, d));
    line(e, "vreal %s[2];", range);
    line(e, "const vreal *%s = %s;", low, corner(e, node, 1, d));
    line(e, "viz_find_range(&%s, %s, %d, %d, %s, %s, %s);", value(e, operand(node, 0)), e->mask, d,
         (int)node->attributes.integer, low, is_point ? low : corner(e, node, 1 + d, d), range);
    define_results(e, node, range);
}

static void emit_table_fact(Emitter *e, const Node *node)
{
    static const char *const names[] = {"VIZ_TABLE_FIRST", "VIZ_TABLE_LAST", "VIZ_TABLE_LARGEST"};
    define_formatted(e, node, "(real)viz_table_fact(%s, %d, %s)", value(e, operand(node, 0)),
                     node->attributes.component, names[node->attributes.integer]);
    e->unit->needs[HEADER_SCOUTS] = true;
}

bool emit_skipping(Emitter *e, const Node *node)
{
    if (node->op == OP_SCOUT)
        emit_scout(e, node, map_get(&e->scouts, node));
    else if (node->op == OP_LEAP)
        emit_leap(e, node, map_get(&e->scouts, node));
    else if (node->op == OP_RANGE)
        emit_range(e, node);
    else if (node->op == OP_TABLE_FACT)
        emit_table_fact(e, node);
    else if (node->op == OP_IN_ANY_LANE)
        define_formatted(e, node, "vbool_any(%s & %s)", e->mask, across(e, operand(node, 0)));
    else
        return false;
    return true;
}

typedef struct {
    const Node *image;
    int support;
} Widest;

static void note_support(Node *node, void *context)
{
    Widest *widest = context;
    if (node->op == OP_RANGE && operand(node, 0) == widest->image && node->attributes.integer > widest->support)
        widest->support = (int)node->attributes.integer;
}

const char *bounded_supports(Emitter *e, const Node *launch, Values images)
{
    if (!contains_op(launch, OP_RANGE))
        return "NULL";
    Text list = {0};
    FOR_NODES (image, images) {
        Widest widest = {image, 0};
        visit_nodes(launch, note_support, &widest);
        add_item(&list, "%d", widest.support);
    }
    line(e, "static const uint8_t supports[] = {%s};", text_string(&list));
    return "supports";
}
