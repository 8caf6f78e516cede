/* The instruction sets that the runtime's hottest loops are compiled for. Each gives the same results. */
#pragma once

typedef enum { VIZ_BASELINE, VIZ_AVX2, VIZ_AVX512 } VizInstructions;

static inline VizInstructions viz_widest_instructions(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2"))
        return __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw") ? VIZ_AVX512 : VIZ_AVX2;
#endif
    return VIZ_BASELINE;
}
