/* Prints the limits of one core: the bytes that a large copy reads and writes in a second, and the operations that
 * fused multiply-adds of floats do in one. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#ifdef __AVX512F__
enum { LANES = 16 };
#else
enum { LANES = 8 };
#endif
enum { COPY_BYTES = 256 << 20, HUGE_PAGE = 2 << 20, CHAINS = 12, TURNS = 10000000, RUNS = 7 };

typedef float Floats __attribute__((vector_size(LANES * sizeof(float))));

static volatile float opaque = 0.5F;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static double copy_rate(char *memory)
{
    double start = now();
    memcpy(memory + COPY_BYTES, memory, COPY_BYTES);
    __asm__ volatile("" : : "r"(memory) : "memory");
    return 2.0 * COPY_BYTES / (now() - start);
}

/* There are enough independent chains to hide each one's latency. */
static double arithmetic_rate(void)
{
    Floats chains[CHAINS], factor = opaque + (Floats){0};
    for (int i = 0; i < CHAINS; i++)
        chains[i] = opaque + (Floats){0};
    double start = now();
    for (int turn = 0; turn < TURNS; turn++) {
#pragma GCC unroll 12
        for (int i = 0; i < CHAINS; i++)
            chains[i] = chains[i] * factor + factor;
    }
    for (int i = 0; i < CHAINS; i++)
        for (int lane = 0; lane < LANES; lane++)
            opaque = chains[i][lane] / 2;
    return 2.0 * LANES * CHAINS * TURNS / (now() - start);
}

int main(void)
{
    const size_t bytes = (size_t)2 * COPY_BYTES;
    char *memory = aligned_alloc(HUGE_PAGE, bytes);
    if (!memory)
        return EXIT_FAILURE;
    madvise(memory, bytes, MADV_HUGEPAGE);
    memset(memory, 1, bytes);
    double copy = 0, arithmetic = 0;
    for (int run = 0; run < RUNS; run++) {
        double bytes_each_second = copy_rate(memory), operations_each_second = arithmetic_rate();
        copy = bytes_each_second > copy ? bytes_each_second : copy;
        arithmetic = operations_each_second > arithmetic ? operations_each_second : arithmetic;
    }
    printf("%g %g\n", copy, arithmetic);
    free(memory);
    return EXIT_SUCCESS;
}
