/* The instruction sets that generated code was compiled for, which the runtime checks before it calls any. */
#pragma once
#include <stdint.h>

#ifdef __x86_64__
/* Those that a C compiler may use unasked, by glibc's name and the compiler's macro. Virtual machines often hide others
 * that a CPU's name implies, and a program runs without them. */
#define VIZ_CPU_SETS(X) \
    X(SSE3, __SSE3__) \
    X(SSSE3, __SSSE3__) \
    X(SSE4_1, __SSE4_1__) \
    X(SSE4_2, __SSE4_2__) \
    X(SSE4A, __SSE4A__) \
    X(POPCNT, __POPCNT__) \
    X(LZCNT, __LZCNT__) \
    X(MOVBE, __MOVBE__) \
    X(BMI1, __BMI__) \
    X(BMI2, __BMI2__) \
    X(TBM, __TBM__) \
    X(AVX, __AVX__) \
    X(AVX2, __AVX2__) \
    X(F16C, __F16C__) \
    X(FMA, __FMA__) \
    X(FMA4, __FMA4__) \
    X(XOP, __XOP__) \
    X(GFNI, __GFNI__) \
    X(AVX_VNNI, __AVXVNNI__) \
    X(AVX512F, __AVX512F__) \
    X(AVX512CD, __AVX512CD__) \
    X(AVX512DQ, __AVX512DQ__) \
    X(AVX512BW, __AVX512BW__) \
    X(AVX512VL, __AVX512VL__) \
    X(AVX512ER, __AVX512ER__) \
    X(AVX512_IFMA, __AVX512IFMA__) \
    X(AVX512_VBMI, __AVX512VBMI__) \
    X(AVX512_VBMI2, __AVX512VBMI2__) \
    X(AVX512_VNNI, __AVX512VNNI__) \
    X(AVX512_BITALG, __AVX512BITALG__) \
    X(AVX512_VPOPCNTDQ, __AVX512VPOPCNTDQ__) \
    X(AVX512_BF16, __AVX512BF16__) \
    X(AVX512_FP16, __AVX512FP16__)
/* For a function that only passes its arguments on, and must do so on any CPU. Every later vector set implies SSE3. */
#define VIZ_ANY_CPU __attribute__((target("no-sse3")))
#else
#define VIZ_CPU_SETS(X)
#define VIZ_ANY_CPU
#endif

#define VIZ_CPU_NUMBER(name, macro) VIZ_CPU_HAS_##name,
enum { VIZ_CPU_SETS(VIZ_CPU_NUMBER) VIZ_CPU_SET_COUNT };

/* A macro that is defined is spelled "1", and any other as its name. */
#define VIZ_CPU_SPELL(value) #value
#define VIZ_CPU_BIT(name, macro) | (uint64_t)(sizeof VIZ_CPU_SPELL(macro) == sizeof "1") << VIZ_CPU_HAS_##name
/* A bit for each set that the including file is compiled with. */
#define VIZ_CPU_NEEDS (0 VIZ_CPU_SETS(VIZ_CPU_BIT))
