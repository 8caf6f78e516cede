/* Input splits: a host loop that runs a comprehension for each block of an image, and what that sees of its block. */
#include "ir/lower/blocks.h"
#include <math.h>

enum { MOST_BLOCKS = 1 << 20, MOST_FIELDS_SEARCHED = 10000 };

/* The operands of BUILTIN_SPLIT_INPUT. */
enum { BODY, IMAGE, COUNTS, IMAGE_VARIABLE, EARLIER, LATER, MERGED, EYE };

/* `call` is the start of a call in viz/host.h, up to the operands. */
static Node *call_split(Lowering *l, const char *call, Values operands)
{
    return build(l->builder, OP_SPLIT, type_int, operands, (Attributes){.data = call});
}

static Node *size_along(Lowering *l, Node *image, int axis)
{
    return cast(l->builder, type_long, element_of_fixed(l, image_size(l, image), axis));
}

static Node *nearest_block(Lowering *l, Node *size, Node *count, Node *eye)
{
    Builder *b = l->builder;
    Node *last = binary(b, OP_SUBTRACT, size, constant_integer(b, type_long, 1));
    Node *within = binary(b, OP_MIN, cast(b, type_real, size), binary(b, OP_MAX, constant_real(b, 0), eye));
    Node *sample = binary(b, OP_MIN, last, cast(b, type_long, binary(b, OP_ADD, within, constant_real(b, 0.5))));
    return cast(b, type_int, block_holding(l, size, cast(b, type_long, count), sample));
}

static void note_shared_state(const Expr *expr, void *found)
{
    bool makes_string = expr->type == type_string && expr->kind != EXPR_LITERAL && expr->kind != EXPR_VARIABLE;
    *(bool *)found |= makes_string || expr->type == type_mesh || expr->kind == EXPR_LOAD;
}

/* Ranks that run different blocks must not come to differ in text, strings or what meshes keep. */
static bool may_be_dealt(const Expr *body)
{
    bool touches = prints(body);
    survey_expression(&(Survey){.expression = note_shared_state, .context = &touches, .enters_calls = true}, body);
    return !touches;
}

static const char *beginning(const Expr *expr, int slot, bool is_dealt)
{
    Text kinds = {0};
    Types leaves = leaf_types(expr->type);
    for (int i = 0; i < leaves.count; i++)
        text_append(&kinds, "%c", leaves.items[i]->kind == TYPE_IMAGE ? 'i' : is_handle(leaves.items[i]) ? 'a' : 'n');
    const char *call = NULL;
    LASTING
        call = arena_format("viz_split_begin(world, \"%s\", %d, %d", text_string(&kinds), slot, is_dealt);
    return call;
}

/* Gives the number of turns. */
static Node *begin_split(Lowering *l, const Expr *expr, Node *image, Values counts, int slot)
{
    Builder *b = l->builder;
    Node *eye = expr->operands.count > EYE ? lower_expression(l, expr->operands.items[EYE]) : NULL;
    Node *total = constant_real(b, 1);
    Values sizes = {0}, nearest = {0};
    for (int axis = 0; axis < MAX_DIMENSION; axis++) {
        Node *count = axis < counts.count ? counts.items[axis] : integer(l, 1);
        total = binary(b, OP_MULTIPLY, total, cast(b, type_real, count));
        PUSH(sizes, count);
        PUSH(nearest,
             eye ? nearest_block(l, size_along(l, image, axis), count, part(l, type_real, eye, axis)) : integer(l, 0));
    }
    require_that(l, binary(b, OP_LESS_EQUAL, total, constant_real(b, MOST_BLOCKS)),
                 "an input is split into at most # blocks", integer(l, MOST_BLOCKS), integer(l, 0));
    bool is_dealt = may_be_dealt(expr->operands.items[BODY]);
    return build(b, OP_SPLIT, type_int, values_join(sizes, nearest),
                 (Attributes){.data = beginning(expr, slot, is_dealt), .integer = is_dealt});
}

/* A sample owns the positions nearest to it, and the outer blocks all that lie beyond. */
static InputBlock block_numbered(Lowering *l, Node *image, Values counts, Node *number)
{
    Builder *b = l->builder;
    InputBlock block = {.image = image, .stays_near = true};
    for (int axis = 0; axis < counts.count; axis++) {
        Node *count = counts.items[axis], *rest = binary(b, OP_DIVIDE, number, count);
        Node *place = binary(b, OP_SUBTRACT, number, binary(b, OP_MULTIPLY, rest, count));
        Axis own = block_along(l, size_along(l, image, axis), cast(b, type_long, count), cast(b, type_long, place));
        PUSH(block.axes, own);
        for (int side = 0; side < 2; side++) {
            Node *next = side ? binary(b, OP_ADD, own.last, constant_integer(b, type_long, 1)) : own.first;
            Node *is_outer =
                binary(b, OP_EQUAL, binary(b, OP_ADD, place, integer(l, side)), side ? count : integer(l, 0));
            PUSH(block.seams[side], choose(b, is_outer, constant_real(b, side ? INFINITY : -INFINITY),
                                           binary(b, OP_SUBTRACT, cast(b, type_real, next), constant_real(b, 0.5))));
        }
        number = rest;
    }
    return block;
}

/* Global fields are made again, since they may ask what is inside. */
static Node *lower_for_block(Lowering *l, const Expr *body, InputBlock *block)
{
    l->block = block;
    l->globals_version++;
    Node *value = lower_advised(l, body, &(Advised){0});
    l->globals_version++;
    l->block = NULL;
    FOR_NODES (advice, block->near_advice)
        advice->attributes.integer = block->stays_near ? ADVICE_NEAR : ADVICE_NONE;
    return value;
}

static void run_own_blocks(Lowering *l, const Expr *body, Node *image, Values counts, int slot)
{
    Scope loop = begin_loop(l, (Cells){0}, &NO_VALUES);
    Node *number = call_split(l, "viz_split_next(world", NO_VALUES);
    leave_if(l, binary(l->builder, OP_LESS, number, integer(l, 0)), &loop);
    InputBlock block = block_numbered(l, image, counts, number);
    put_in_slots(l, lower_for_block(l, body, &block), &slot);
    call_split(l, "viz_split_keep(world", NO_VALUES);
    end_loop(l, &loop, NO_VALUES);
}

Node *lower_input_split(Lowering *l, const Expr *expr)
{
    Builder *b = l->builder;
    Expr *const *operands = expr->operands.items;
    if (l->in_lane || l->block)
        return cannot_lower(l, expr->type,
                            l->block
                                ? "an input split cannot stand inside another"
                                : "a strand, worker or field cannot split an input; do that in a global or in main");
    Node *image = lower_expression(l, operands[IMAGE]);
    bind_variable(l, operands[IMAGE_VARIABLE]->variable, image);
    Values counts = block_counts(l, operands[COUNTS]);
    int part_slot = l->module->slot_count, total_slot = part_slot + leaf_count(expr->type);
    l->module->slot_count += 2 * leaf_count(expr->type);
    Node *last_turn = binary(b, OP_SUBTRACT, begin_split(l, expr, image, counts, part_slot), integer(l, 1));

    Scope turns = begin_loop(l, (Cells){0}, &NO_VALUES);
    run_own_blocks(l, operands[BODY], image, counts, part_slot);
    Node *turn = call_split(l, "viz_split_take(world", NO_VALUES);
    Node *later = take_from_slots(l, expr->type, &(int){part_slot});
    Scope is_first = begin_if(l, binary(b, OP_EQUAL, turn, integer(l, 0)), (Cells){0});
    begin_else(l, &is_first, VALUES(later));
    bind_variable(l, operands[EARLIER]->variable, take_from_slots(l, expr->type, &(int){total_slot}));
    bind_variable(l, operands[LATER]->variable, later);
    put_in_slots(l, end_scope(l, &is_first, VALUES(lower_expression(l, operands[MERGED]))).items[0],
                 &(int){total_slot});
    leave_if(l, binary(b, OP_EQUAL, turn, last_turn), &turns);
    end_loop(l, &turns, NO_VALUES);
    return take_from_slots(l, expr->type, &total_slot);
}

/* What the block's code sees. */

static Node *is_split_image(Lowering *l, Node *image)
{
    if (!l->block || image->type->dimension != l->block->axes.count)
        return constant_bool(false);
    return are_alike(l->builder, image, l->block->image);
}

Axis visible_axis(Lowering *l, Node *image, int axis, Axis whole)
{
    Builder *b = l->builder;
    Node *is_split = is_split_image(l, image);
    if (is_number(is_split, 0))
        return whole;
    Axis own = l->block->axes.items[axis];
    return (Axis){choose(b, is_split, cast(b, type_int, own.first), whole.first),
                  choose(b, is_split, cast(b, type_int, own.last), whole.last)};
}

bool is_split_itself(Lowering *l, Node *image)
{
    return is_number(is_split_image(l, image), 1);
}

Node *visible_seams(Lowering *l, const Type *type, Node *image, bool is_upper)
{
    Node *is_split = is_split_image(l, image), *none = filled(l, type, is_upper ? INFINITY : -INFINITY);
    return is_number(is_split, 0) ? none
                                  : choose(l->builder, is_split, aggregate(l, type, l->block->seams[is_upper]), none);
}

Node *claim_position(Lowering *l, Node *image, Node *position)
{
    if (l->block)
        l->block->claims = values_join(l->block->claims, VALUES(position, image));
    return position;
}

/* Whether the position is known to be the block's own. */
static Node *is_claimed(Lowering *l, const Node *position)
{
    int at = values_find(l->block->claims, position);
    return at < 0 ? constant_bool(false) : is_split_image(l, l->block->claims.items[at + 1]);
}

typedef struct {
    Lowering *lowering;
    const Node *field;
    bool is_at_claim;
    int *fields_left;
    Node *uses_image; /* whether it probes the split image */
    bool stays_near;
} Search;

static Search search_field(Lowering *l, const Node *field, bool is_at_claim, int *fields_left);

static void note_probe(Node *node, void *context)
{
    Search *search = context;
    Lowering *l = search->lowering;
    Node *uses_image = constant_bool(false);
    if (node->op == OP_APPLY) {
        bool is_here = operand(node, 1) == search->field->regions[0]->parameters.items[0];
        Search inner = search_field(l, operand(node, 0), search->is_at_claim && is_here, search->fields_left);
        uses_image = inner.uses_image;
        search->stays_near &= inner.stays_near;
    } else if (node->op == OP_PROBE) {
        Node *image = without_border(operand(node, 0));
        bool is_visible = !image->parent || image->parent->is_open;
        uses_image = is_visible ? is_split_image(l, image) : constant_bool(true);
        search->stays_near &= search->is_at_claim || is_number(uses_image, 0);
    }
    search->uses_image = binary(l->builder, OP_OR, search->uses_image, uses_image);
}

static Search search_field(Lowering *l, const Node *field, bool is_at_claim, int *fields_left)
{
    bool is_known = field->op == OP_FIELD && --*fields_left > 0;
    Search search = {l, field, is_at_claim, fields_left, constant_bool(!is_known), is_known};
    if (is_known)
        visit_nodes(field, note_probe, &search);
    return search;
}

void note_block_probe(Lowering *l, const Node *field, const Node *position)
{
    if (l->block && !l->field)
        l->block->stays_near &=
            search_field(l, field, is_number(is_claimed(l, position), 1), &(int){MOST_FIELDS_SEARCHED}).stays_near;
}

/* A position with other axes than the image's belongs to the first block. */
static Node *is_own(Lowering *l, Node *position)
{
    Builder *b = l->builder;
    const InputBlock *block = l->block;
    bool is_comparable = tensor_size(position->type) == block->axes.count;
    Node *index = is_comparable ? index_position(l, block->image, position) : NULL, *is_within = constant_bool(true);
    for (int axis = 0; axis < block->axes.count; axis++) {
        Node *x = index ? part(l, type_real, index, axis) : constant_real(b, -INFINITY);
        Node *is_between = binary(b, OP_AND, binary(b, OP_LESS_EQUAL, block->seams[0].items[axis], x),
                                  binary(b, OP_LESS, x, block->seams[1].items[axis]));
        is_within = binary(b, OP_AND, is_within, is_between);
    }
    return is_within;
}

/* `march` has decided for its own positions, and a test that rounded differently could disown one at a seam. */
Node *is_visible_position(Lowering *l, const Node *field, Node *position)
{
    Builder *b = l->builder;
    if (!l->block)
        return constant_bool(true);
    Node *uses_image = search_field(l, field, false, &(int){MOST_FIELDS_SEARCHED}).uses_image;
    return binary(b, OP_OR, binary(b, OP_OR, unary(b, OP_NOT, uses_image), is_claimed(l, position)),
                  is_own(l, position));
}
