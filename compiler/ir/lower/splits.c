/* Input splits: a host loop that runs a comprehension for each block of an image. */
#include "ir/lower/blocks.h"
#include <math.h>

enum { MOST_BLOCKS = 1 << 20 };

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
    if (l->in_lane || l->in_split)
        return cannot_lower(l, expr->type,
                            l->in_split
                                ? "an input split cannot stand inside another"
                                : "a strand, worker or field cannot split an input; do that in a global or in main");
    Node *image = lower_expression(l, operands[IMAGE]);
    bind_variable(l, operands[IMAGE_VARIABLE]->variable, image);
    Values counts = block_counts(l, operands[COUNTS]);
    int part_slot = l->module->slot_count, total_slot = part_slot + leaf_count(expr->type);
    l->module->slot_count += 2 * leaf_count(expr->type);
    Node *last_turn = binary(b, OP_SUBTRACT, begin_split(l, expr, image, counts, part_slot), integer(l, 1));

    l->in_split = true;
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
    l->in_split = false;
    return take_from_slots(l, expr->type, &total_slot);
}
