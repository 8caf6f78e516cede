/* The second half of a search: testing candidates, a vector at a time. It is included once for each precision, with
 * these defined, and undefines them:
 *   FILTER, TEST, LOOP    the names of its functions
 *   REAL                  the type of a coordinate
 *   LESS(bits, a, b)      those of the bits whose lane of `a` is less than that of `b` */
#define VECTOR REAL __attribute__((vector_size(sizeof(Ints))))

/* The arithmetic is that of |d| < r and d•M•d < 1, from left to right. */
INLINED unsigned TEST(VizQueryShape shape, int dimension, const VECTOR *d, const VECTOR *measure, unsigned bits)
{
    if (shape == VIZ_QUERY_BOX) {
        for (int axis = 0; axis < dimension; axis++)
            bits = LESS(LESS(bits, d[axis], measure[axis]), -d[axis], measure[axis]);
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
        return LESS(bits, sum, measure[0]);
    return LESS(bits, sum, (VECTOR){0} + 1);
}

/* It takes one vector's worth of each lane's run in turn. Finishing a run first would mispredict a branch for most. */
INLINED void LOOP(VizQueryShape shape, int dimension, const Group *group, int32_t **ends)
{
    enum { WIDTH = sizeof(VECTOR) / sizeof(REAL) };
    typedef REAL Unaligned __attribute__((vector_size(sizeof(VECTOR)), aligned(sizeof(REAL)), may_alias));
    const REAL *axes[3];
    REAL centres[3][GROUP];
    REAL measures[9][GROUP];
    for (int axis = 0; axis < dimension; axis++) {
        axes[axis] = group->positions->axes[axis];
        for (int lane = 0; lane < GROUP; lane++)
            centres[axis][lane] = (REAL)group->search->centres[axis][group->first_lane + lane];
    }
    for (int i = 0; i < viz_measure_count(shape, dimension); i++)
        for (int lane = 0; lane < GROUP; lane++)
            measures[i][lane] = (REAL)group->search->measures[i][group->first_lane + lane];

    Numbers own_slots = (Numbers)lane_numbers() + (uint32_t)(group->search->first_slot + group->first_lane);
    for (const Runs *runs = group->runs, *last = group->runs_end; runs < last; runs++) {
        Numbers firsts = (Numbers)ints_at(runs->begin);
        Ints left = ints_at(runs->end) - (Ints)firsts;
        for (unsigned lanes; (lanes = TRUE_BITS(left > 0)) != 0; firsts += WIDTH, left -= WIDTH & (left > 0)) {
            Ints wanted = bits_below(left, WIDTH) & ~bit_at((Ints)(own_slots - firsts), WIDTH);
            for (; lanes != 0; lanes &= lanes - 1) {
                size_t lane = (size_t)__builtin_ctz(lanes);
                VECTOR d[3];
                VECTOR measure[9];
                for (int axis = 0; axis < dimension; axis++)
                    d[axis] = *(const Unaligned *)(axes[axis] + firsts[lane]) - centres[axis][lane];
                for (int i = 0; i < viz_measure_count(shape, dimension); i++)
                    measure[i] = measures[i][lane] - (VECTOR){0};
                unsigned found = TEST(shape, dimension, d, measure, (unsigned)wanted[lane]);
                ends[lane] = append(ends[lane], (int32_t)firsts[lane], found);
            }
        }
    }
}

/* Adds to each lane's list, and moves its end. */
TARGET static void FILTER(const Group *group, int32_t **ends)
{
    int dimension = group->positions->dimension;
#define LOOP_FOR(shape) \
    (dimension == 3   ? LOOP(shape, 3, group, ends) \
     : dimension == 2 ? LOOP(shape, 2, group, ends) \
                      : LOOP(shape, 1, group, ends))
    if (group->search->kind == VIZ_QUERY_SPHERE)
        LOOP_FOR(VIZ_QUERY_SPHERE);
    else if (group->search->kind == VIZ_QUERY_BOX)
        LOOP_FOR(VIZ_QUERY_BOX);
    else
        LOOP_FOR(VIZ_QUERY_ELLIPSOID);
#undef LOOP_FOR
}

#undef FILTER
#undef TEST
#undef LOOP
#undef REAL
#undef VECTOR
#undef LESS
