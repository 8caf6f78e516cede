/* Arithmetic on counts and indices. */
#pragma once
#include <stdint.h>

static inline int64_t viz_least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t viz_most(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t viz_divide_up(int64_t a, int64_t b)
{
    return (a + b - 1) / b;
}
