/* Updates of a number that many threads share. Each gives the number's value before. */
#pragma once
#include "viz/base.h"

VIZ_INLINE int64_t viz_atomic_load(const int64_t *number)
{
#ifdef __CUDACC__
    return *(const volatile int64_t *)number;
#else
    return __atomic_load_n(number, __ATOMIC_RELAXED);
#endif
}

VIZ_INLINE int64_t viz_atomic_add(int64_t *number, int64_t amount)
{
#ifdef __CUDACC__
    return (int64_t)atomicAdd((unsigned long long *)number, (unsigned long long)amount);
#else
    return __atomic_fetch_add(number, amount, __ATOMIC_RELAXED);
#endif
}

VIZ_INLINE int32_t viz_atomic_increment(int32_t *number)
{
#ifdef __CUDACC__
    return atomicAdd(number, 1);
#else
    return __atomic_fetch_add(number, 1, __ATOMIC_RELAXED);
#endif
}

/* Most calls change nothing, and those only read. */
VIZ_INLINE int64_t viz_atomic_min(int64_t *number, int64_t value)
{
    int64_t known = viz_atomic_load(number);
#ifdef __CUDACC__
    return value < known ? atomicMin((long long *)number, (long long)value) : known;
#else
    while (value < known &&
           !__atomic_compare_exchange_n(number, &known, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
    return known;
#endif
}

/* A lock starts as 0. Threads of one warp may wait for each other on GPUs of compute capability 7.0 and later. */
VIZ_INLINE void viz_lock(int32_t *lock)
{
#ifdef __CUDACC__
    while (atomicExch(lock, 1) != 0) {
    }
    __threadfence();
#else
    while (__atomic_exchange_n(lock, 1, __ATOMIC_ACQUIRE) != 0) {
    }
#endif
}

VIZ_INLINE void viz_unlock(int32_t *lock)
{
#ifdef __CUDACC__
    __threadfence();
    atomicExch(lock, 0);
#else
    __atomic_store_n(lock, 0, __ATOMIC_RELEASE);
#endif
}
