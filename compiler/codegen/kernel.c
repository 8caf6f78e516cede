/* A launch's body as a function over a box of its domain, one packet of elements at a time. */
#include "codegen/emitter.h"
#include "ir/advice.h"
#include "ir/passes/passes.h"
#include <string.h>

/* Gives the members of the struct that holds the scalars. */
static const char *open_captures(Emitter *e, const Captures *captures)
{
    Text members = {0};
    FOR_NODES (scalar, captures->scalars) {
        const char *type = c_type(e, scalar->type, false), *member = name_value(e, scalar);
        text_append(&members, "    %s %s;\n", type, member);
        line(e, "const %s %s = scalars->%s;", type, member, member);
    }
    for (int i = 0; i < captures->images.count; i++) {
        const Node *image = captures->images.items[i];
        line(e, "const VizView %s = viz_view_of_argument(arguments, %d, %d);", name_value(e, image), i,
             image->type->dimension);
    }
    for (int i = 0; i < captures->arrays.count; i++)
        line(e, "const VizSlice %s = arguments->slices[%d];", name_value(e, captures->arrays.items[i]), i);
    return text_string(&members);
}

static void define_place(Emitter *e)
{
    Values place = e->launch->regions[0]->parameters;
    for (int axis = 0; axis < place.count; axis++) {
        const Node *index = place.items[axis];
        const char *first = arena_format("(int32_t)%c", 'x' + axis);
        const char *spread = !is_varying(index)       ? first
                             : sorts_seeds(e->launch) ? "ordered"
                                                      : arena_format("shape.%c + %s", 'x' + axis, first);
        if (index->uses)
            define(e, index, converted(e, spread, type_string, index->type, is_varying(index)));
    }
}

bool allocates(const Node *launch)
{
    return uses_scratch(launch) || contains_op(launch, OP_BIRTH);
}

bool can_fault(const Node *launch)
{
    return allocates(launch) || contains_op(launch, OP_CHECK_INDEX) || contains_op(launch, OP_CHECK_DIVISOR) ||
           contains_op(launch, OP_REQUIRE);
}

/* After a fault, the packet runs again with the lanes that might fault before that one. */
void emit_packet(Emitter *e)
{
    line(e, "const int64_t element = x + extent_x * (y + extent_y * z);");
    const char *mask = e->launch->packs_squares ? "viz_packet_mask(shape, bounds, x, y)" : "viz_row_mask(bounds, x)";
    if (e->launch->attributes.is_scalar || e->is_amid_row)
        mask = e->is_amid_row ? "vbool_splat(true)" : "vbool_from_bits(1)";
    line(e, "vbool mask = %s;", mask);
    if (sorts_seeds(e->launch)) {
        line(e, "const vint ordered = arguments->order ? vint_load(arguments->order + x, vbool_bits(mask) == VIZ_FULL, "
                "mask) : vint_ramp((int32_t)x);");
        line(e, "const vlong home = VIZ_CONVERT(ordered, vlong) - element;");
    }
    define_place(e);
    e->mask = "mask";
    if (allocates(e->launch) || contains_op(e->launch, OP_PRINT))
        line(e, "viz_begin_packet(worker);");
    if (!can_fault(e->launch)) {
        emit_region(e, e->launch->regions[0]);
        return;
    }
    open_brace(e, "do ");
    open_brace(e, "%s", "");
    emit_region(e, e->launch->regions[0]);
    close_brace(e);
    line(e, "break;");
    if (e->retry)
        line(e, "%s:", e->retry);
    line(e, "mask = viz_retry_mask(worker, mask, element + shape.element);");
    e->indent--;
    line(e, "} while (vbool_any(mask));");
}

void begin_body(Emitter *e, Values plain_images)
{
    e->plain_images = plain_images;
    e->labels = (NodeMap){0};
    e->retry = NULL;
    e->unit->needs[HEADER_STENCILS] |= plain_images.count > 0;
}

static void add_kernel(const Emitter *e, const Captures *captures, const char *members, const char *name)
{
    Unit *unit = e->unit;
    const Node *launch = e->launch;
    if (captures->scalars.count)
        text_append(&unit->shared_code, "typedef struct {\n%s} %s_scalars;\n\n", members, name);
    const char *scalars =
        arena_format("    const %s_scalars *scalars = (const %s_scalars *)arguments->scalars;\n", name, name);
    if (!e->is_on_device)
        text_append(kernel_code(e), "VIZ_KERNEL(%s);\n", name);
    add_to_a_share(
        unit, kernel_code(e),
        arena_format("VIZ_KERNEL(%s)\n{\n%s%s}\n", name, captures->scalars.count ? scalars : "", text_string(&e->text)),
        WEIGHT_OF_KERNELS);
    if (e->is_on_device)
        text_append(kernel_code(e), "VIZ_ENTRY(%s, %s, %d, %d, %d, %d, %d, %d)\n\n", name,
                    captures->scalars.count ? arena_format("%s_scalars", name) : "int", captures->images.count,
                    captures->arrays.count, launch->results.count, contains_op(launch, OP_REDUCE), allocates(launch),
                    count_nodes(launch) <= LARGEST_LIGHT_BODY && !contains_op(launch, OP_PROBES) &&
                        !contains_op(launch, OP_CALL));
}

const char *emit_kernel(Unit *unit, const Node *launch, const Captures *captures)
{
    Emitter emitter = {.unit = unit, .indent = 1, .launch = launch}, *e = &emitter;
    e->is_on_device = runs_on_device(unit->module, launch);
    const char *members = open_captures(e, captures);
    line(e, "const VizBox bounds = *box;");
    line(e, "const int64_t extent_x = arguments->extent[0], extent_y = arguments->extent[1];");
    line(e, "const VizPacketShape shape = viz_packet_shape(arguments, %s);",
         launch->packs_squares ? "arguments->packet_width" : "VIZ_LANES");
    if (contains_op(launch, OP_COLLECT))
        line(e, "const bool streams = arguments->streams;");
    open_results(e);
    declare_scouts(e, launch);
    (e->is_on_device ? emit_thread : emit_rows)(e, captures->images);
    close_results(e);
    dismiss_scouts(e);
    if (contains_op(launch, OP_COLLECT))
        line(e, "viz_end_streaming(streams);");

    /* A library function is inlined at each call, but its kernels come out the same. */
    const char *text = text_string(&e->text);
    void **name = table_slot(&unit->kernel_names, text, strlen(text));
    if (!*name) {
        *name = (char *)arena_format("kernel%d", ++unit->kernel_count);
        add_kernel(e, captures, members, *name);
    }
    return *name;
}
