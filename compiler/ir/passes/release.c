/* Counts the host's handles. Each is released at its last use, and handed over, not copied, where that use consumes it,
 * so a sole owner's sequence grows in place. This is a backward liveness analysis, repeated until the loops agree. */
#include "ir/node_map.h"
#include "ir/passes/passes.h"
#include <string.h>

typedef uint64_t *Set; /* a bit for each handle */

/* The sets of the construct that the walk is in at one depth. Sharing them keeps memory in proportion to the program.
 */
typedef struct {
    Set after; /* the handles that are live past it, but for its results */
    Set sides[2];
} Level;

typedef struct {
    Values handles;
    NodeMap numbers; /* of those */
    int words;       /* in a set */
    LIST(Level) levels;
    NodeMap around; /* from a loop to the handles that are live at its head, but for its parameters */
    bool has_grown;
} Lives;

static bool is_counted(const Node *value)
{
    return is_handle(value->type) && !is_constant(value);
}

static bool consumes(const Node *node, int index)
{
    switch (node->op) {
    case OP_EXIT:
    case OP_REPEAT:
    case OP_LOOP:
    case OP_STORE_SLOT:
    case OP_OWN:
        return true;
    case OP_APPEND:
    case OP_CONCAT:
        return index == 0;
    default:
        return false;
    }
}

static void number_handles(Lives *lives, Values values)
{
    FOR_NODES (value, values)
        if (is_counted(value)) {
            map_put(&lives->numbers, value, arena_copy(&lives->handles.count, sizeof(int)));
            PUSH(lives->handles, value);
        }
}

static void number_handles_in(Lives *lives, const Node *construct)
{
    for (int r = 0; r < region_count(construct) && construct->op != OP_LAUNCH; r++) {
        number_handles(lives, construct->regions[r]->parameters);
        FOR_NODES (node, construct->regions[r]->nodes) {
            number_handles(lives, (Values){&node, 1, 1});
            number_handles(lives, node->results);
            number_handles_in(lives, node);
        }
    }
}

static Set new_set(const Lives *lives)
{
    return NEW_ARRAY(uint64_t, lives->words);
}

static size_t set_bytes(const Lives *lives)
{
    return sizeof(uint64_t) * (size_t)lives->words;
}

/* Returns whether it was there before. Anything but a handle counts as always there. */
static bool set_member(const Lives *lives, Set set, const Node *value, bool is_member)
{
    if (!is_counted(value))
        return true;
    int number = *(const int *)map_get(&lives->numbers, value);
    uint64_t bit = (uint64_t)1 << number % 64, word = set[number / 64];
    set[number / 64] = is_member ? word | bit : word & ~bit;
    return word & bit;
}

/* Puts values into a set or takes them out, and adds those that were not there to `absent`. */
static void set_members(const Lives *lives, Set set, Values values, bool are_members, Values *absent)
{
    FOR_NODES (value, values)
        if (!set_member(lives, set, value, are_members))
            PUSH(*absent, value);
}

static Level level_of(Lives *lives, const Node *construct)
{
    int depth = construct->regions[0]->depth;
    while (!lives->levels.items || lives->levels.count <= depth)
        PUSH(lives->levels, (Level){new_set(lives), {new_set(lives), new_set(lives)}});
    return lives->levels.items[depth];
}

static Set live_around(Lives *lives, const Node *loop)
{
    if (!map_get(&lives->around, loop))
        map_put(&lives->around, loop, new_set(lives));
    return map_get(&lives->around, loop);
}

/* Each of these turns `live` from the handles that are live after its node into those that are live before. */
static void pass_node(Lives *lives, Node *node, Set live);

static void pass_construct(Lives *lives, Node *node, Set live)
{
    Level level = level_of(lives, node);
    memcpy(level.after, live, set_bytes(lives));
    memset(live, 0, set_bytes(lives));
    for (int r = 0; r < region_count(node); r++) {
        Region *region = node->regions[r];
        memset(level.sides[r], 0, set_bytes(lives));
        FOR_NODES_BACKWARDS (inner, region->nodes)
            pass_node(lives, inner, level.sides[r]);
        region->released.count = 0;
        set_members(lives, level.sides[r], region->parameters, false, &region->released);
        for (int w = 0; w < lives->words; w++)
            live[w] |= level.sides[r][w];
    }
    for (int r = 0; r < region_count(node); r++)
        for (int w = 0; w < lives->words; w++)
            for (uint64_t unused = live[w] & ~level.sides[r][w]; unused; unused &= unused - 1)
                PUSH(node->regions[r]->released, lives->handles.items[64 * w + __builtin_ctzll(unused)]);
    if (node->op == OP_LOOP) {
        lives->has_grown |= memcmp(live_around(lives, node), live, set_bytes(lives)) != 0;
        memcpy(live_around(lives, node), live, set_bytes(lives));
    }
}

static void pass_node(Lives *lives, Node *node, Set live)
{
    node->released.count = node->retained.count = 0;
    set_members(lives, live, (Values){&node, 1, 1}, false, &node->released);
    set_members(lives, live, node->results, false, &node->released);
    if (node->op == OP_LAUNCH)
        set_members(lives, live, captured_values(node), true, &node->released);
    for (int i = 0; i < node->operands.count; i++)
        if (!consumes(node, i))
            set_members(lives, live, values_slice(node->operands, i, 1), true, &node->released);

    if (node->op == OP_EXIT)
        memcpy(live, level_of(lives, node->target).after, set_bytes(lives));
    else if (node->op == OP_REPEAT)
        memcpy(live, live_around(lives, node->target), set_bytes(lives));
    else if (op_has(node->op, CONSTRUCT) && node->op != OP_LAUNCH)
        pass_construct(lives, node, live);

    for (int i = 0; i < node->operands.count; i++) {
        Node *value = operand(node, i);
        if (consumes(node, i) && is_counted(value) && set_member(lives, live, value, true))
            PUSH(node->retained, value);
    }
}

void release_handles(Module *module)
{
    for (int i = 0; i < FUNCTION_COUNT; i++) {
        Node *function = module->functions[i];
        if (!function)
            continue;
        Lives lives = {0};
        number_handles_in(&lives, function);
        lives.words = lives.handles.count / 64 + 1;
        do {
            lives.has_grown = false;
            pass_construct(&lives, function, new_set(&lives));
        } while (lives.has_grown);
    }
}
