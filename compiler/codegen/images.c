/* Reads of samples, and calls of probes. */
#include "codegen/emitter.h"
#include "ir/footprints.h"
#include "ir/passes/passes.h"

enum { FEW_READS = 4 };

/* On the host, a read of one sample needs only its layer of an image that streams or is divided. */
static const char *view_for(Emitter *e, const Node *read)
{
    const Node *image = operand(read, 0);
    if (e->launch)
        return value(e, image);
    const char *window = fresh_name(e, "window"), *view = map_get(&e->holds, image);
    if (read->op == OP_SAMPLE)
        line(e, "const VizWindow *%s = viz_image_window_at(%s, %s);", window, value(e, image),
             value(e, operand(read, read->operands.count - 1)));
    else
        line(e, "const VizWindow *%s = viz_image_window(%s);", window, value(e, image));
    line(e, "if (!%s)", window);
    line(e, "    return false;");
    if (view) {
        line(e, "if (VIZ_UNLIKELY(%s.origin != %s->origin))", view, window);
        line(e, "    %s = viz_view(%s, %d);", view, window, image->type->dimension);
    } else {
        view = fresh_name(e, "view");
        line(e, "const VizView %s = viz_view(%s, %d);", view, window, image->type->dimension);
    }
    return view;
}

/* An index in 32 bits. */
static const char *narrow_index(Emitter *e, const char *view, const Node *sample, int axis, bool across_lanes)
{
    if (axis + 1 >= sample->operands.count)
        return across_lanes ? "vint_splat(0)" : "0";
    const Node *index = operand(sample, axis + 1);
    const char *text = spelled(e, index, across_lanes);
    if (integer_bits(e->unit->module, index->type) == 32)
        return text;
    return arena_format("viz_narrow_%s(%s.window, %d, %s)", across_lanes ? "indices" : "index", view, axis, text);
}

/* The sides of the image that a stencil's read can pass, as VIZ_PASSES takes them. */
static int passed_sides(const Emitter *e, const Node *sample)
{
    int sides = 0;
    for (int side = e->is_amid_row ? 2 : 0; side < 2 * (sample->operands.count - 1); side++) {
        Bound offset;
        int outwards = side % 2 ? 1 : -1;
        sample_offset(e->launch, sample, side / 2, outwards, &offset);
        sides |= (offset.added.count || offset.subtracted.count || outwards * offset.constant > 0) << side;
    }
    return sides;
}

static void emit_plain_row(Emitter *e, const Node *node, const char *view, const char *where)
{
    Node *image = operand(node, 0);
    if (is_read_in_any_type(e, e->plain_images, image))
        define_formatted(e, node, "viz_own_row(&%s, x, y, z)", view);
    else
        define_formatted(e, node, "viz_plain_row(&%s, %s, %d, x, %s, %d, %d)", view, foreseen_border(e, image),
                         passed_sides(e, node), where, node->attributes.component, element_width(image->type));
}

static void emit_sample(Emitter *e, const Node *node)
{
    bool is_row = reads_a_row(node);
    bool gathers = is_varying(node) && !is_row;
    const char *view = view_for(e, node);
    const char *where = arena_format("%s, %s, %s", narrow_index(e, view, node, 0, gathers),
                                     narrow_index(e, view, node, 1, gathers), narrow_index(e, view, node, 2, gathers));
    int component = node->attributes.component;
    if (e->is_on_device && values_find(e->plain_images, operand(node, 0)) >= 0)
        define_formatted(e, node, "viz_plain_sample(&%s, %s, %d, %d)", view, where, component,
                         element_width(operand(node, 0)->type));
    else if (is_row && values_find(e->plain_images, operand(node, 0)) >= 0)
        emit_plain_row(e, node, view, where);
    else if (reads_nearby(e->unit->module, node, e->is_on_device))
        define_formatted(e, node, "viz_sample_nearby(&%s, %s, %s, %s, %s)", view, e->mask,
                         narrow_index(e, view, node, 0, true), narrow_index(e, view, node, 1, false),
                         narrow_index(e, view, node, 2, false));
    else if (gathers)
        define_formatted(e, node, "viz_sample_lanes(&%s, %s, %s, %d)", view, e->mask, where, component);
    else if (is_row)
        define_formatted(e, node, "viz_sample_row(&%s, %s, %s, %d, %d, %s)", view, e->mask, where, component,
                         element_width(operand(node, 0)->type),
                         count_op(e->launch, OP_SAMPLE) <= FEW_READS ? "true" : "false");
    else
        define_formatted(e, node, "viz_sample(&%s, %s, %d)", view, where, component);
}

static void emit_nth_sample(Emitter *e, const Node *node)
{
    const Node *number = operand(node, 1);
    const char *view = view_for(e, node);
    int component = node->attributes.component;
    if (!is_varying(node))
        define_formatted(e, node, "viz_nth_sample(&%s, %s, %d)", view, value(e, number), component);
    else if (number->variance == CONSECUTIVE)
        define_formatted(e, node, "viz_nth_row(&%s, %s, %s, %d)", view, e->mask, value(e, number), component);
    else
        define_formatted(e, node, "viz_nth_lanes(&%s, %s, %s, %d)", view, e->mask, across_as(e, number, "vlong"),
                         component);
}

static void emit_probes(Emitter *e, const Node *node)
{
    Text position = {0};
    for (int i = 1; i < node->operands.count; i++)
        add_item(&position, "%s", across(e, operand(node, i)));
    const char *view = view_for(e, node), *results = fresh_name(e, "probed");
    line(e, "vreal %s[%d];", results, node->results.count);
    line(e, "%s(&%s, %s, %s, %s);", probe_function(e->unit, node), view, e->launch ? e->mask : "vbool_from_bits(1)",
         text_string(&position), results);
    define_results(e, node, results);
}

bool emit_image_read(Emitter *e, const Node *node)
{
    if (node->op == OP_SAMPLE)
        emit_sample(e, node);
    else if (node->op == OP_NTH_SAMPLE)
        emit_nth_sample(e, node);
    else if (node->op == OP_PROBES)
        emit_probes(e, node);
    else
        return false;
    e->unit->needs[node->op == OP_PROBES ? HEADER_PROBES : HEADER_SAMPLES] = true;
    return true;
}
