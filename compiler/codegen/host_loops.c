/* A serial loop on the host keeps its hold on the sequences and images that come from outside it, so that reading one
 * number costs about what it would in C. */
#include "codegen/emitter.h"

typedef struct {
    Emitter *e;
    const Node *loop;
    Values held;
} Search;

/* With an accelerator, a write must also reach or drop the device's copy. */
static bool goes_direct(const Emitter *e, const Node *node)
{
    return node->op == OP_ELEMENT || node->op == OP_PEEK ||
           (node->op == OP_POKE && e->unit->module->target == TARGET_CPU);
}

static void take_hold(Node *node, void *context)
{
    Search *search = context;
    Emitter *e = search->e;
    bool reads_image = node->op == OP_SAMPLE || node->op == OP_NTH_SAMPLE || node->op == OP_PROBES;
    if (!reads_image && !goes_direct(e, node))
        return;
    Node *handle = operand(node, 0);
    if (is_within(handle, search->loop) || map_get(&e->holds, handle))
        return;
    const char *name = fresh_name(e, reads_image ? "view" : "data");
    if (reads_image)
        line(e, "VizView %s = {0};", name);
    else
        line(e, "void *const *%s = viz_array_data_place(%s);", name, value(e, handle));
    map_put(&e->holds, handle, (char *)name);
    PUSH(search->held, handle);
}

Values take_holds(Emitter *e, const Node *loop)
{
    Search search = {.e = e, .loop = loop};
    if (!e->launch && !contains_op(loop, OP_LAUNCH))
        visit_nodes(loop, take_hold, &search);
    return search.held;
}

void drop_holds(Emitter *e, Values held)
{
    FOR_NODES (handle, held)
        map_put(&e->holds, handle, NULL);
}

const char *held_data(Emitter *e, const Node *access)
{
    return goes_direct(e, access) ? map_get(&e->holds, operand(access, 0)) : NULL;
}

const char *held_number(Emitter *e, const Node *access, int component)
{
    const Type *sequence = operand(access, 0)->type;
    return arena_format("((%s *)*%s)[(int64_t)%s * %d + %d]", stored_type(e->unit->module, scalar_type(sequence)),
                        held_data(e, access), term(e, operand(access, 1)), element_width(sequence), component);
}
