/* Takes the host ops that can fail out of launches. Each stays behind those of its tests that the host can make. Where
 * those fail a stand-in takes its place, which no lane reads, but which the host may still measure. */
#include "ir/passes/passes.h"
#include "ir/rewriter.h"
#include "support/text.h"

typedef struct {
    Rewriter *rewriter;
    const Node *launch; /* the copy */
    Node *holds;        /* on the host; false only if no lane gets to the op */
} Guard;

enum { DEEPEST_TEST = 8 };

static void add_test(Guard *guard, Node *test, bool outcome, int depth)
{
    Builder *b = guard->rewriter->builder;
    if (!is_within(test, guard->launch)) {
        guard->holds = binary(b, OP_AND, guard->holds, outcome ? test : unary(b, OP_NOT, test));
    } else if (depth < DEEPEST_TEST && (test->op == OP_NOT || test->op == (outcome ? OP_AND : OP_OR))) {
        FOR_NODES (part, test->operands)
            add_test(guard, part, outcome != (test->op == OP_NOT), depth + 1);
    }
}

static void add_branch(Guard *guard, const Region *branch)
{
    const Node *owner = branch->owner;
    if (owner->op == OP_IF)
        add_test(guard, image_of(guard->rewriter, operand(owner, 0)), branch == owner->regions[0], 0);
}

/* The only branch of an `if` after which its region goes on, or NULL. */
static const Region *continuing_branch(const Node *node)
{
    return node->op == OP_IF && node->is_live && node->exits.count == 1 ? node->exits.items[0]->parent : NULL;
}

/* The tests around an old node, and those before it that leave. */
static void add_tests_on_the_way(Guard *guard, const Node *node)
{
    for (; node->op != OP_LAUNCH; node = node->parent->owner) {
        add_branch(guard, node->parent);
        for (Node **earlier = node->parent->nodes.items; *earlier != node; earlier++)
            if (continuing_branch(*earlier))
                add_branch(guard, continuing_branch(*earlier));
    }
}

/* An empty sequence, an image of one sample, or that image's mesh. */
static Node *stand_in(Builder *b, const Type *type)
{
    if (type->kind == TYPE_SEQUENCE)
        return build(b, OP_EMPTY, type, NO_VALUES, NO_ATTRIBUTES);
    if (type == type_mesh)
        return build(b, OP_MESH_CALL, type, VALUES(stand_in(b, type_image(MAX_DIMENSION, type_real))),
                     (Attributes){.data = intern_string("mesh_of_image")});
    Node *one = constant_integer(b, type_long, 1);
    Values operands = VALUES(build(b, OP_BLANK, type_sequence(type->element), VALUES(one), NO_ATTRIBUTES));
    for (int i = 0; i < 2 * type->dimension; i++)
        PUSH(operands, i < type->dimension ? one : constant_integer(b, type_int, 0));
    return build(b, OP_IMAGE_SHAPED, type, operands, NO_ATTRIBUTES);
}

static void copy_if(Rewriter *r, Node *node, Node *condition)
{
    Builder *b = r->builder;
    Values old = node->results.count ? node->results : VALUES(node), others = {0};
    Node *choice = open_construct(b, OP_IF, type_void, VALUES(condition), NO_ATTRIBUTES);
    enter_region(b, choice, (Types){0});
    copy_node(r, node);
    build_exit(b, choice, images_of_all(r, old));
    enter_region(b, choice, (Types){0});
    FOR_NODES (value, old)
        PUSH(others, stand_in(b, value->type));
    build_exit(b, choice, others);
    deal_images(r, old, close_construct(b, choice));
}

static bool any_within(Values values, const Node *launch)
{
    FOR_NODES (value, values)
        if (is_within(value, launch))
            return true;
    return false;
}

static bool lift(Rewriter *r, Node *node)
{
    Builder *b = r->builder;
    Region *lane = b->region;
    const Node *launch = may_refuse(node->op, &node->attributes) ? enclosing(lane, OP_LAUNCH) : NULL;
    if (!launch || any_within(images_of_all(r, node->operands), launch))
        return false;
    b->region = launch->parent;
    Guard guard = {r, launch, constant_bool(true)};
    add_tests_on_the_way(&guard, node);
    if (is_number(guard.holds, 1))
        copy_node(r, node);
    else
        copy_if(r, node, guard.holds);
    b->region = lane;
    return true;
}

static void note_liftable(Node *node, void *found)
{
    const Node *launch = may_refuse(node->op, &node->attributes) ? enclosing(node->parent, OP_LAUNCH) : NULL;
    *(bool *)found |= launch && !any_within(node->operands, launch);
}

bool lift_refusing_ops(Module *module)
{
    bool found = false;
    visit_module(module, note_liftable, &found);
    if (found)
        rewrite_module(module, (Rewriter){.rule = lift}, true);
    return found;
}
