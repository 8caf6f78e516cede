/* Permutations that split a vector. */
#pragma once
#include <stdint.h>

/* For each set of lanes, those outside it in order and then those in it, a byte for each. The table grows from the last
 * lane: each earlier one goes first if it is outside the set, and otherwise after the `n` placed so far. */
#define VIZ_FIRST(lane, order) ((order) << 8 | (lane))
#define VIZ_LAST(lane, order, n) ((order) | (uint64_t)(lane) << 8 * (n))
#define VIZ_SPLITS_1(order, n) VIZ_FIRST(0, order), VIZ_LAST(0, order, n)
#define VIZ_SPLITS_2(order, n) VIZ_SPLITS_1(VIZ_FIRST(1, order), n + 1), VIZ_SPLITS_1(VIZ_LAST(1, order, n), n + 1)
#define VIZ_SPLITS_3(order, n) VIZ_SPLITS_2(VIZ_FIRST(2, order), n + 1), VIZ_SPLITS_2(VIZ_LAST(2, order, n), n + 1)
#define VIZ_SPLITS_4(order, n) VIZ_SPLITS_3(VIZ_FIRST(3, order), n + 1), VIZ_SPLITS_3(VIZ_LAST(3, order, n), n + 1)
#define VIZ_SPLITS_5(order, n) VIZ_SPLITS_4(VIZ_FIRST(4, order), n + 1), VIZ_SPLITS_4(VIZ_LAST(4, order, n), n + 1)
#define VIZ_SPLITS_6(order, n) VIZ_SPLITS_5(VIZ_FIRST(5, order), n + 1), VIZ_SPLITS_5(VIZ_LAST(5, order, n), n + 1)
#define VIZ_SPLITS_7(order, n) VIZ_SPLITS_6(VIZ_FIRST(6, order), n + 1), VIZ_SPLITS_6(VIZ_LAST(6, order, n), n + 1)
#define VIZ_SPLITS_8(order, n) VIZ_SPLITS_7(VIZ_FIRST(7, order), n + 1), VIZ_SPLITS_7(VIZ_LAST(7, order, n), n + 1)
static const uint64_t EIGHT_LANE_SPLITS[256] = {VIZ_SPLITS_8(UINT64_C(0), 0)};
