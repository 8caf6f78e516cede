/* A bitonic network that sorts up to MOST_ROWS vectors in registers. It is a part of sorter_body.h.
 *
 * Words are ranked down the columns: lane l of row r has the rank l * rows + r. So most steps compare whole rows and
 * need no shuffle. Every loop here unrolls, which makes each pattern of lanes a constant. */

enum { LOG_MOST_ROWS = 4, MOST_ROWS = 1 << LOG_MOST_ROWS, NETWORK_WORDS = MOST_ROWS * LANES };

/* Compares each row with the one whose number differs in these bits, of which `top` is the highest. */
INLINE void compare_rows(Vector *v, int rows, int bits, int top)
{
    UNROLL
    for (int row = 0; row < rows; row++) {
        if (!(row & top)) {
            Vector low = lesser(v[row], v[row ^ bits]);
            v[row ^ bits] = greater(v[row], v[row ^ bits]);
            v[row] = low;
        }
    }
}

INLINE void merge_rows(Vector *v, int rows, int levels)
{
    UNROLL
    for (int level = 1; level <= levels; level++)
        compare_rows(v, rows, 1 << (levels - level), 1 << (levels - level));
}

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
    return __builtin_shuffle(a, b, lanes);
#endif
}

INLINE Vector swap_lanes(Vector v, int bits)
{
    return shuffle(v, v, LANE_NUMBERS ^ bits);
}

/* Takes `b` in the lanes whose number has a bit set. */
INLINE Vector blend(Vector a, Vector b, int bit)
{
    return shuffle(a, b, LANE_NUMBERS + (((LANE_NUMBERS & bit) != 0) & LANES));
}

/* Merges sorted runs of 2^level columns in pairs, but for the steps within a column. */
INLINE void merge_columns(Vector *v, int rows, int level)
{
    int top = 1 << level;
    UNROLL
    for (int row = 0; row < (rows + 1) / 2; row++) {
        Vector mirror = swap_lanes(v[rows - 1 - row], 2 * top - 1);
        Vector low = lesser(v[row], mirror);
        Vector high = greater(v[row], mirror);
        v[rows - 1 - row] = swap_lanes(blend(high, low, top), 2 * top - 1);
        v[row] = blend(low, high, top);
    }
    UNROLL
    for (int step = 1; step <= level; step++) {
        UNROLL
        for (int row = 0; row < rows; row++) {
            Vector other = swap_lanes(v[row], top >> step);
            v[row] = blend(lesser(v[row], other), greater(v[row], other), top >> step);
        }
    }
}

/* Done once for each bit of a row's number, this transposes. */
INLINE void interleave_rows(Vector *v, int rows)
{
    Vector lanes = (LANE_NUMBERS >> 1) + (LANE_NUMBERS & 1) * LANES;
    Vector mixed[MOST_ROWS];
    UNROLL
    for (int row = 0; row < rows; row++)
        mixed[row] = shuffle(v[row / 2], v[(row + rows) / 2], lanes + row % 2 * (LANES / 2));
    UNROLL
    for (int row = 0; row < rows; row++)
        v[row] = mixed[row];
}
#endif

/* The words fill more than half the rows. */
INLINE void sort_rows(Word *to, const Word *from, int count, int log_rows)
{
    int rows = 1 << log_rows;
    Vector v[MOST_ROWS];
    UNROLL
    for (int row = 0; row < rows; row++)
        v[row] = row < rows / 2 ? load(from + row * LANES) : load_below(from, row * LANES, count, WORD_MAX);
    UNROLL
    for (int level = 0; level < log_rows; level++) {
        compare_rows(v, rows, (2 << level) - 1, 1 << level);
        merge_rows(v, rows, level);
    }
#if LANES > 1
    UNROLL
    for (int level = 0; level < __builtin_ctz(LANES); level++) {
        merge_columns(v, rows, level);
        merge_rows(v, rows, log_rows);
    }
    UNROLL
    for (int level = 0; level < log_rows; level++)
        interleave_rows(v, rows);
#endif
    UNROLL
    for (int row = 0; row < rows; row++) {
        if (row < rows / 2)
            store(to + row * LANES, v[row]);
        else
            store_below(to, row * LANES, count, v[row]);
    }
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
