/* A bitonic network that sorts up to MOST_ROWS vectors in registers. It is a part of sorter_body.h.
 *
 * Words are ranked down the columns: lane l of row r has the rank l * rows + r. So most steps compare whole rows and
 * need no shuffle. Every loop here unrolls, which makes each pattern of lanes a constant. */

enum { LOG_MOST_ROWS = 4, MOST_ROWS = 1 << LOG_MOST_ROWS, NETWORK_WORDS = MOST_ROWS * LANES };

/* One lane never sorts halves. */
#if LANES == 1
#define lesser_halves lesser
#define greater_halves greater
#endif

/* `by_halves` sorts the low halves of the words, and the high halves, as two lists. */
INLINE Vector low_of(Vector a, Vector b, bool by_halves)
{
    return by_halves ? lesser_halves(a, b) : lesser(a, b);
}

INLINE Vector high_of(Vector a, Vector b, bool by_halves)
{
    return by_halves ? greater_halves(a, b) : greater(a, b);
}

/* Compares each row with the one whose number differs in these bits, of which `top` is the highest. */
INLINE void compare_rows(Vector *v, int rows, int bits, int top, bool by_halves)
{
    UNROLL
    for (int row = 0; row < rows; row++) {
        if (!(row & top)) {
            Vector low = low_of(v[row], v[row ^ bits], by_halves);
            v[row ^ bits] = high_of(v[row], v[row ^ bits], by_halves);
            v[row] = low;
        }
    }
}

INLINE void merge_rows(Vector *v, int rows, int levels, bool by_halves)
{
    UNROLL
    for (int level = 1; level <= levels; level++)
        compare_rows(v, rows, 1 << (levels - level), 1 << (levels - level), by_halves);
}

#ifndef BLOCKS
#define BLOCKS 1
#endif
enum { BLOCK_LANES = LANES / BLOCKS };

#if LANES > 1
/* Lanes from LANES on are those of `b`. */
INLINE Vector shuffle(Vector a, Vector b, Vector lanes)
{
#ifdef __clang__
    Vector result = a;
    UNROLL
    for (int lane = 0; lane < LANES; lane++)
        result[lane] = lanes[lane] < LANES ? a[lanes[lane] % LANES] : b[lanes[lane] % LANES];
    return result;
#else
    Vector result = __builtin_shuffle(a, b, lanes);
#if BLOCKS > 1
    /* gcc would join cheap shuffles into one that needs several instructions. */
    __asm__("" : "+x"(result));
#endif
    return result;
#endif
}

INLINE Vector swap_lanes(Vector v, int bits)
{
    return shuffle(v, v, LANE_NUMBERS ^ bits);
}

/* Takes `b` in the lanes whose number has a bit set. */
INLINE Vector blend(Vector a, Vector b, int bit)
{
    return shuffle(a, b, LANE_NUMBERS + (LANE_NUMBERS & bit) * (LANES / bit));
}

/* Merges sorted runs of 2^level columns in pairs, but for the steps within a column. */
INLINE void merge_columns(Vector *v, int rows, int level, bool by_halves)
{
    int top = 1 << level;
    UNROLL
    for (int row = 0; row < (rows + 1) / 2; row++) {
        Vector mirror = swap_lanes(v[rows - 1 - row], 2 * top - 1);
        Vector low = low_of(v[row], mirror, by_halves);
        Vector high = high_of(v[row], mirror, by_halves);
        v[rows - 1 - row] = swap_lanes(blend(high, low, top), 2 * top - 1);
        v[row] = blend(low, high, top);
    }
    UNROLL
    for (int step = 1; step <= level; step++) {
        UNROLL
        for (int row = 0; row < rows; row++) {
            Vector other = swap_lanes(v[row], top >> step);
            v[row] = blend(low_of(v[row], other, by_halves), high_of(v[row], other, by_halves), top >> step);
        }
    }
}

INLINE void copy_rows(Vector *to, const Vector *from, int rows)
{
    UNROLL
    for (int row = 0; row < rows; row++)
        to[row] = from[row];
}

/* Interleaving rows once for each bit of their numbers transposes each block of lanes. Two blocks are then put in
 * order. */
INLINE void transpose(Vector *v, int log_rows)
{
    int rows = 1 << log_rows;
    Vector mixed[MOST_ROWS];
    Vector within = LANE_NUMBERS % BLOCK_LANES, lanes = LANE_NUMBERS - within + (within >> 1) + (within & 1) * LANES;
    UNROLL
    for (int level = 0; level < log_rows; level++) {
        UNROLL
        for (int row = 0; row < rows; row++)
            mixed[row] = shuffle(v[row / 2], v[(row + rows) / 2], lanes + row % 2 * (BLOCK_LANES / 2));
        copy_rows(v, mixed, rows);
    }
    if (BLOCKS == 1 || rows == 1)
        return;
    lanes = within + LANE_NUMBERS / BLOCK_LANES * LANES;
    UNROLL
    for (int row = 0; row < rows; row++)
        mixed[row] = shuffle(v[2 * row % rows], v[2 * row % rows + 1], lanes + 2 * row / rows * BLOCK_LANES);
    copy_rows(v, mixed, rows);
}
#endif

INLINE void sort_registers(Vector *v, int log_rows, bool by_halves)
{
    int rows = 1 << log_rows;
    UNROLL
    for (int level = 0; level < log_rows; level++) {
        compare_rows(v, rows, (2 << level) - 1, 1 << level, by_halves);
        merge_rows(v, rows, level, by_halves);
    }
#if LANES > 1
    UNROLL
    for (int level = 0; level < __builtin_ctz(LANES); level++) {
        merge_columns(v, rows, level, by_halves);
        merge_rows(v, rows, log_rows, by_halves);
    }
    transpose(v, log_rows);
#endif
}

/* The words fill more than half the rows. */
INLINE void sort_rows(Word *to, const Word *from, int count, int log_rows)
{
    int rows = 1 << log_rows;
    Vector v[MOST_ROWS];
    UNROLL
    for (int row = 0; row < rows; row++)
        v[row] = row < rows / 2 ? load(from + row * LANES) : load_below(from, row * LANES, count, WORD_MAX);
    sort_registers(v, log_rows, false);
    UNROLL
    for (int row = 0; row < rows; row++) {
        if (row < rows / 2)
            store(to + row * LANES, v[row]);
        else
            store_below(to, row * LANES, count, v[row]);
    }
}

INLINE void sort_halves_by_network(Vector rows[MOST_ROWS], const Word *from)
{
    UNROLL
    for (int row = 0; row < MOST_ROWS; row++)
        rows[row] = load(from + row * LANES);
    sort_registers(rows, LOG_MOST_ROWS, true);
}

TARGET static void sort_by_network(Word *to, const Word *from, int count)
{
    if (count <= LANES)
        sort_rows(to, from, count, 0);
    else if (count <= 2 * LANES)
        sort_rows(to, from, count, 1);
    else if (count <= 4 * LANES)
        sort_rows(to, from, count, 2);
    else if (count <= 8 * LANES)
        sort_rows(to, from, count, 3);
    else
        sort_rows(to, from, count, LOG_MOST_ROWS);
}
