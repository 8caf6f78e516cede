/* Changes an input of tiny.viz, runs it and reads its output, many times. Prints the mean time as usr=SECONDS. */
#include "tiny.h"
#include <math.h>
#include <omp.h>
#include <stdio.h>

enum { RUNS = 20000, COUNT = 100 };

static bool run(tiny_world_t *world, float tolerance)
{
    VizData roots;
    if (tiny_reset(world) || tiny_input_set_tolerance(world, tolerance) || tiny_create_strands(world) ||
        !tiny_run(world, 0) || tiny_view_output_root(world, &roots))
        return false;
    bool is_right = fabsf(((const float *)roots.data)[COUNT - 1] - 10) < 10 * tolerance;
    tiny_release(&roots);
    return is_right;
}

int main(void)
{
    float squares[COUNT];
    for (int i = 0; i < COUNT; i++)
        squares[i] = (float)i + 1;
    VizData data = {.data = squares, .type = VIZ_FLOAT, .axis_count = 1, .sizes = {COUNT}};
    tiny_world_t *world = tiny_new_world();
    bool ok = !tiny_init_world(world) && !tiny_borrow_input_squares(world, &data);
    double start = omp_get_wtime();
    for (int i = 0; ok && i < RUNS; i++)
        ok = run(world, 0.001F * (float)(1 + i % 2));
    printf("usr=%.9f\n", (omp_get_wtime() - start) / RUNS);
    if (!ok)
        fprintf(stderr, "the run failed or was wrong: %s\n", tiny_get_errors(world));
    tiny_shutdown(world);
    return !ok;
}
