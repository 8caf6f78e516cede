/* The loops of one thread of an accelerator over its box. */
#include "codegen/emitter.h"

enum { LARGEST_OVERLAPPED_BODY = 150 };

/* Unsigned counters cannot overflow, and are cheaper on a GPU than long ones. A loop that counts its turns unrolls
 * with no test between them, which lets its loads overlap. */
static void emit_thread_loops(Emitter *e, Values plain_images, int innermost, bool overlaps)
{
    begin_body(e, plain_images);
    for (int depth = 2; depth >= 0; depth--) {
        int axis = (innermost + depth) % 3;
        char name = (char)('x' + axis);
        if (depth == 0 && overlaps)
            line(e, "VIZ_OVERLAPPED");
        if (axis == 0)
            open_brace(e, "for (uint32_t x = bounds.lo[0], left = viz_packet_count(bounds, shape); left > 0; left--, x "
                          "+= shape.width) ");
        else
            open_brace(e, "for (uint32_t %c = bounds.lo[%d]; %c < (uint32_t)bounds.hi[%d]; %c++) ", name, axis, name,
                       axis, name);
    }
    emit_packet(e);
    for (int depth = 0; depth < 3; depth++)
        close_brace(e);
}

void emit_thread(Emitter *e, Values images)
{
    Values stencil = stencil_images(e->launch, images);
    bool is_short =
        count_nodes(e->launch) <= LARGEST_OVERLAPPED_BODY && !contains_op(e->launch, OP_LOOP) && !can_fault(e->launch);
    if (!stencil.count) {
        emit_thread_loops(e, NO_VALUES, 0, is_short && !images.count);
        return;
    }
    Text test = {0};
    for (int i = 0; i < stencil.count; i++)
        text_append(&test, "%sviz_is_plain(&%s)", i ? " && " : "", value(e, stencil.items[i]));
    open_brace(e, "if (%s) ", text_string(&test));
    emit_thread_loops(e, stencil, stencil.items[0]->type->dimension - 1, is_short);
    e->indent--;
    open_brace(e, "} else ");
    emit_thread_loops(e, NO_VALUES, 0, false);
    close_brace(e);
}
