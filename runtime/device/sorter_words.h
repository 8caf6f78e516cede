/* The types of one sorter. Its file defines TARGET, WORD_BITS and LANES before it includes this. */
#include "device/sorter.h"
#include "viz/base.h"

#include <stdalign.h>
#include <string.h>

#define INLINE TARGET VIZ_INLINE
#ifdef __clang__
/* A build that is hardly optimised may leave loops as they are. */
#pragma clang diagnostic ignored "-Wpass-failed"
#define UNROLL _Pragma("clang loop unroll(full)")
#elif defined __SANITIZE_ADDRESS__
/* gcc warns that it cannot unroll a loop whose test it has instrumented. */
#define UNROLL
#else
#define UNROLL _Pragma("GCC unroll 16")
#endif

/* Words also serve to read and write reals. */
#if WORD_BITS == 32
typedef int32_t Word __attribute__((may_alias));
typedef uint32_t UnsignedWord;
typedef uint16_t Half __attribute__((may_alias));
#define HALF_MAX UINT16_MAX
#define WORD_MAX INT32_MAX
#define INFINITY_BITS VIZ_INFINITY_32
#else
typedef int64_t Word __attribute__((may_alias));
typedef uint64_t UnsignedWord;
typedef uint32_t Half __attribute__((may_alias));
#define HALF_MAX UINT32_MAX
#define WORD_MAX INT64_MAX
#define INFINITY_BITS VIZ_INFINITY_64
#endif
#define WORD_MIN (-WORD_MAX - 1)

enum { LINE_WORDS = 64 / sizeof(Word), HALF_BITS = WORD_BITS / 2 };

#if LANES > 1
typedef Word Vector __attribute__((vector_size(LANES * sizeof(Word))));
typedef UnsignedWord UnsignedVector __attribute__((vector_size(sizeof(Vector))));
#else
typedef Word Vector;
typedef UnsignedWord UnsignedVector;
#endif

INLINE Vector broadcast(Word word)
{
    return (Vector){0} + word;
}

INLINE Vector load(const Word *from)
{
    Vector v;
    memcpy(&v, from, sizeof v);
    return v;
}

INLINE void store(Word *to, Vector v)
{
    memcpy(to, &v, sizeof v);
}
