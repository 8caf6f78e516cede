/* Replaces a global that only ever holds one constant by that constant, and drops stores that nothing reads, so that a
 * global which only `setup` uses dies there. */
#include "ir/leaves.h"
#include "ir/passes/passes.h"
#include "ir/rewriter.h"

typedef struct {
    bool is_port, is_loaded;
    int stores;
    Node *value;
} Slot;

static void note_slot(Node *node, void *context)
{
    Slot *slots = context;
    if (node->op == OP_LOAD_SLOT)
        slots[node->attributes.integer].is_loaded = true;
    if (node->op == OP_STORE_SLOT) {
        slots[node->attributes.integer].stores++;
        slots[node->attributes.integer].value = operand(node, 0);
    }
}

static void note_ports(Slot *slots, Ports ports)
{
    for (int i = 0; i < ports.count; i++)
        for (int leaf = leaf_count(ports.items[i].type) - 1; leaf >= 0 && !ports.items[i].in_strands; leaf--)
            slots[ports.items[i].first + leaf].is_port = true;
}

static bool forward(Rewriter *r, Node *node)
{
    if (node->op != OP_LOAD_SLOT && node->op != OP_STORE_SLOT)
        return false;
    const Slot *slot = (const Slot *)r->context + node->attributes.integer;
    bool is_fixed = slot->stores == 1 && is_constant(slot->value);
    if (slot->is_port || (slot->is_loaded && !is_fixed))
        return false;
    if (node->op == OP_LOAD_SLOT)
        set_image(r, node, slot->value);
    return true;
}

void forward_globals(Module *module)
{
    Slot *slots = NEW_ARRAY(Slot, module->slot_count + 1);
    note_ports(slots, module->inputs);
    note_ports(slots, module->outputs);
    visit_module(module, note_slot, slots);
    rewrite_module(module, (Rewriter){.rule = forward, .context = slots}, false);
    simplify(module);
}
