/* The loops of a CPU's kernel over its box. A stencil has quicker ones for plain rows. */
#include "codegen/emitter.h"
#include "ir/footprints.h"

enum { LARGEST_REPEATED_BODY = 2000, MOST_PLAIN_COMPONENTS = 4 };

static void emit_packet_of_row(Emitter *e, Values plain_images, const char *const *footprints)
{
    begin_body(e, plain_images);
    for (int i = 0; i < plain_images.count; i++)
        line(e, "viz_prefetch_row(&%s, %s, x, y, z, %d);", value(e, plain_images.items[i]), footprints[i],
             element_width(plain_images.items[i]->type));
    emit_packet(e);
}

static bool reads_neighbours(const Node *launch, Values images)
{
    FOR_NODES (image, images) {
        Footprint footprint = find_footprint(launch, image);
        for (int side = 0; side < 2 * image->type->dimension; side++) {
            Bounds bounds = side % 2 ? footprint.hi[side / 2] : footprint.lo[side / 2];
            FOR_ITEMS (Bound, bound, bounds)
                if (bound->constant || bound->added.count || bound->subtracted.count)
                    return true;
        }
    }
    return false;
}

bool is_read_in_any_type(const Emitter *e, Values plain_images, Node *image)
{
    return element_width(image->type) == 1 && !reads_neighbours(e->launch, VALUES(image)) &&
           reads_neighbours(e->launch, plain_images);
}

const char *foreseen_border(Emitter *e, const Node *image)
{
    Border border = BORDER_CLAMP;
    if (find_border(image, &border) || !e->unit->module->sets_borders)
        return border_name(border);
    return arena_format("%s.border", value(e, image));
}

/* The full packets whose reads pass neither end of the row get a loop of their own. */
static void emit_middle_of_row(Emitter *e, Values images, const char *const *footprints)
{
    const char *end = "bounds.hi[0]";
    Text test = {0};
    for (int i = 0; i < images.count; i++) {
        end =
            arena_format("long_min(%s, (int64_t)%s.size[0] - %s.hi[0])", end, value(e, images.items[i]), footprints[i]);
        text_append(&test, "%sx + %s.lo[0] >= 0", i ? " && " : "", footprints[i]);
    }
    open_brace(e, "if (%s) ", text_string(&test));
    open_brace(e, "for (const int64_t last = %s - VIZ_LANES; x <= last; x += VIZ_LANES) ", end);
    e->is_amid_row = true;
    emit_packet_of_row(e, images, footprints);
    e->is_amid_row = false;
    close_brace(e);
    line(e, "if (x >= bounds.hi[0])");
    line(e, "    break;");
    close_brace(e);
}

static void emit_row(Emitter *e, Values plain_images, const char *const *footprints)
{
    open_brace(e, "for (int64_t x = bounds.lo[0]; x < bounds.hi[0]; x += %s) ",
               e->launch->attributes.is_scalar ? "1" : "shape.width");
    if (reads_neighbours(e->launch, plain_images) && count_nodes(e->launch) <= LARGEST_LIGHT_BODY)
        emit_middle_of_row(e, plain_images, footprints);
    emit_packet_of_row(e, plain_images, footprints);
    close_brace(e);
}

/* A large body is not worth compiling twice. */
Values stencil_images(const Node *launch, Values images)
{
    int size = count_nodes(launch);
    Values stencil = {0};
    FOR_NODES (image, images)
        if (!launch->packs_squares && !launch->attributes.is_scalar && size <= LARGEST_REPEATED_BODY &&
            element_width(image->type) <= MOST_PLAIN_COMPONENTS && find_footprint(launch, image).is_bounded)
            PUSH(stencil, image);
    return stencil;
}

/* Whether the rows of a box are plain in all the images. */
static const char *plain_test(Emitter *e, Values images, const char *const *footprints, const char *box)
{
    Text test = {0};
    for (int i = 0; i < images.count; i++)
        text_append(&test, "%sviz_rows_are_plain(&%s, %s, %d, %s, %s)", i ? " && " : "", value(e, images.items[i]),
                    foreseen_border(e, images.items[i]), is_read_in_any_type(e, images, images.items[i]), footprints[i],
                    box);
    return text_string(&test);
}

static const char *const *declare_footprints(Emitter *e, Values images)
{
    const char **footprints = NEW_ARRAY(const char *, images.count);
    for (int i = 0; i < images.count; i++)
        line(e, "const VizFootprint %s = %s;", footprints[i] = fresh_name(e, "reads"),
             footprint_of(e, e->launch, images.items[i]));
    line(e, "const bool all_plain = %s;", plain_test(e, images, footprints, "bounds"));
    return footprints;
}

/* The C compiler would load a stencil's weights for each packet, since it cannot tell that the results lie elsewhere.
 */
static void read_weights_once(Emitter *e)
{
    if (can_fault(e->launch) || contains_op(e->launch, OP_POKE))
        return;
    FOR_NODES (node, e->launch->regions[0]->nodes)
        if (node->op == OP_ELEMENT && !is_within(operand(node, 0), e->launch) && is_constant(operand(node, 1)) &&
            is_number_type(node->type)) {
            emit_lane_op(e, node);
            map_put(&e->emitted_early, node, node);
        }
}

/* An axis that the domain lacks gets no loop, which would cost the C compiler a tenth of a small kernel's time. */
static void open_axis(Emitter *e, int axis, const char *step)
{
    const char name = (char)('x' + axis);
    if (axis < e->launch->attributes.integer) {
        open_brace(e, "for (int64_t %c = bounds.lo[%d]; %c < bounds.hi[%d]; %c += %s) ", name, axis, name, axis, name,
                   step);
        return;
    }
    open_brace(e, "if (bounds.lo[%d] < bounds.hi[%d]) ", axis, axis);
    line(e, "const int64_t %c = 0;", name);
}

void emit_rows(Emitter *e, Values images)
{
    Values stencil = stencil_images(e->launch, images);
    const char *const *footprints = stencil.count ? declare_footprints(e, stencil) : NULL;
    if (stencil.count)
        read_weights_once(e);
    open_axis(e, 2, "1");
    open_axis(e, 1, "shape.height");
    if (stencil.count) {
        open_brace(e, "if (VIZ_LIKELY(all_plain) || (%s)) ",
                   plain_test(e, stencil, footprints, "viz_row_of(bounds, y, z)"));
        emit_row(e, stencil, footprints);
        close_brace(e);
        open_brace(e, "else ");
    }
    emit_row(e, NO_VALUES, NULL);
    if (stencil.count)
        close_brace(e);
    close_brace(e);
    close_brace(e);
}
