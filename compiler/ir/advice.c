#include "ir/advice.h"

static bool is_advice(const Node *node, const void *kind)
{
    return node->op == OP_ADVICE && node->attributes.integer == *(const Advice *)kind;
}

const Node *find_advice(const Node *launch, Advice kind)
{
    return find_node(launch, is_advice, &kind);
}

bool runs_on_device(const Module *module, const Node *launch)
{
    return module->target != TARGET_CPU && !find_advice(launch, ADVICE_ON_CPU);
}

Node *without_border(const Node *image)
{
    while (image->op == OP_BORDERED)
        image = operand(image, 0);
    return (Node *)image;
}

Node *are_alike(Builder *builder, Node *a, Node *b)
{
    if (without_border(a) == without_border(b))
        return constant_bool(true);
    return build(builder, OP_MESH_FACT, type_bool, VALUES(a, b), (Attributes){.data = "images_alike"});
}

static int first_input(const Node *halo)
{
    return 1 + 2 * halo->attributes.component;
}

Node *halo_input(const Node *halo)
{
    return operand(halo, first_input(halo));
}

Node *halo_limit(const Node *halo, int axis, int side)
{
    return operand(halo, 1 + 2 * axis + side);
}

/* A sequence of structs has become several. */
bool is_surely_of(const Node *halo, const Node *input)
{
    for (int i = first_input(halo); i < halo->operands.count; i++)
        if (without_border(operand(halo, i)) == without_border(input))
            return true;
    return false;
}

static bool may_govern(const Node *node, const Node *read)
{
    bool is_probe = read->op == OP_PROBE || read->op == OP_PROBES;
    if (node->op != OP_ADVICE ||
        (node->attributes.integer != ADVICE_HALO && (node->attributes.integer != ADVICE_NEAR || !is_probe)))
        return false;
    const Type *type = operand(read, 0)->type, *own = halo_input(node)->type;
    return is_surely_of(node, operand(read, 0)) || (type->kind == TYPE_IMAGE && own->kind == TYPE_IMAGE &&
                                                    own->dimension == type->dimension && own->element == type->element);
}

Values halos_at(const Node *read)
{
    Values halos = {0};
    for (const Region *region = read->parent; region && enclosing(region, OP_LAUNCH); region = region->owner->parent)
        FOR_NODES (node, region->nodes)
            if (may_govern(node, read))
                PUSH(halos, node);
    return halos;
}
