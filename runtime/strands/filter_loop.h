/* The filter, for one instruction set and one precision. Its includer defines these, and it undefines the last four:
 *   TARGET                     the attribute that allows the instruction set
 *   APPEND(to, first, bits)    stores first + i for each set bit i, and may overwrite a vector's worth after those
 *   FILTER                     the name of the function
 *   REAL, VECTOR               the type of a coordinate, and of a vector of those
 *   LESS(a, b)                 a bit for each lane of `a` that is less than the same lane of `b` */
#define JOIN_NAMES(a, b) a##_##b
#define LOCAL_NAME(a, b) JOIN_NAMES(a, b)
#define TEST LOCAL_NAME(FILTER, test)
#define LOOP LOCAL_NAME(FILTER, loop)
#define INLINED TARGET static inline __attribute__((always_inline))

/* The arithmetic is that of |d| < r and d•M•d < 1, from left to right. */
INLINED unsigned TEST(VizQueryShape shape, int dimension, const VECTOR *d, const VECTOR *measure)
{
    if (shape == VIZ_QUERY_BOX) {
        unsigned bits = ~0U;
        for (int axis = 0; axis < dimension; axis++)
            bits &= LESS(d[axis], measure[axis]) & LESS(-d[axis], measure[axis]);
        return bits;
    }
    VECTOR sum = {0};
    for (int column = 0; column < dimension; column++) {
        VECTOR factor = d[column];
        if (shape == VIZ_QUERY_ELLIPSOID) {
            factor = d[0] * measure[column];
            for (int row = 1; row < dimension; row++)
                factor += d[row] * measure[row * dimension + column];
        }
        sum = column == 0 ? factor * d[0] : sum + factor * d[column];
    }
    if (shape == VIZ_QUERY_SPHERE)
        return LESS(sum, measure[0]);
    return LESS(sum, (VECTOR){0} + 1);
}

INLINED int32_t LOOP(VizQueryShape shape, int dimension, const VizPositions *positions, const VizSearch *search,
                     int32_t *found)
{
    enum { WIDTH = sizeof(VECTOR) / sizeof(REAL) };
    const REAL *axes[3];
    VECTOR centre[3];
    VECTOR measure[9];
    for (int axis = 0; axis < dimension; axis++) {
        axes[axis] = positions->axes[axis];
        centre[axis] = (REAL)search->centre[axis] - (VECTOR){0};
    }
    for (int i = 0; i < viz_measure_count(shape, dimension); i++)
        measure[i] = (REAL)search->shape->measure[i] - (VECTOR){0};

    int32_t *next = found;
    uint32_t own_slot = (uint32_t)search->own_slot;
    for (const VizRun *run = search->runs, *last = run + search->run_count; run < last; run++) {
        int64_t first = run->begin;
        int64_t end = run->end;
        do {
            VECTOR d[3];
            for (int axis = 0; axis < dimension; axis++) {
                memcpy(&d[axis], axes[axis] + first, sizeof d[axis]);
                d[axis] -= centre[axis];
            }
            int64_t left = end - first < WIDTH ? end - first : WIDTH;
            uint32_t own_lane = own_slot - (uint32_t)first < WIDTH ? own_slot - (uint32_t)first : WIDTH;
            unsigned bits = TEST(shape, dimension, d, measure) & ((1U << left) - 1) & ~(1U << own_lane);
            next += APPEND(next, (int32_t)first, bits);
            first += WIDTH;
        } while (first < end);
    }
    return (int32_t)(next - found);
}

TARGET static int32_t FILTER(const VizPositions *positions, const VizSearch *search, int32_t *found)
{
#define LOOP_FOR(shape) \
    (positions->dimension == 3   ? LOOP(shape, 3, positions, search, found) \
     : positions->dimension == 2 ? LOOP(shape, 2, positions, search, found) \
                                 : LOOP(shape, 1, positions, search, found))
    if (search->shape->kind == VIZ_QUERY_SPHERE)
        return LOOP_FOR(VIZ_QUERY_SPHERE);
    return search->shape->kind == VIZ_QUERY_BOX ? LOOP_FOR(VIZ_QUERY_BOX) : LOOP_FOR(VIZ_QUERY_ELLIPSOID);
#undef LOOP_FOR
}

#undef FILTER
#undef REAL
#undef VECTOR
#undef LESS
