/* Two sources send waves through a box. Every few steps, glow.viz draws the simulation's own array, with no copy.
 *
 *     vizc --namespace=glow examples/embedding/glow.viz -o glow
 *     cc -O2 -I. examples/embedding/waves.c ./glow.so -lm -o waves && ./waves
 */
#include "glow.h"
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* A layer of ghost cells, which stay 0, surrounds the N^3 that are simulated. */
enum { N = 80, FRAMES = 4, STEPS_PER_FRAME = 20 };
typedef float Grid[N + 2][N + 2][N + 2];

/* Replaces the grid of the step before with that of the step after. */
static void advance(Grid now, Grid other, int step)
{
    for (int z = 1; z <= N; z++)
        for (int y = 1; y <= N; y++)
            for (int x = 1; x <= N; x++) {
                float around = now[z][y][x - 1] + now[z][y][x + 1] + now[z][y - 1][x] + now[z][y + 1][x] +
                               now[z - 1][y][x] + now[z + 1][y][x];
                other[z][y][x] = 0.5F * now[z][y][x] + 0.25F * around - other[z][y][x];
            }
    float push = (float)(8 * sin(0.2 * step));
    other[N / 2][N / 2][N / 2 - 12] += push;
    other[N / 2][N / 2][N / 2 + 12] -= push;
}

static VizData interior(Grid grid)
{
    double spacing = 2.0 / (N - 1);
    return (VizData){
        .data = &grid[1][1][1],
        .type = VIZ_FLOAT,
        .axis_count = 3,
        .sizes = {N, N, N},
        .strides = {sizeof grid[0][0][0], sizeof grid[0][0], sizeof grid[0]},
        .origin = {-1, -1, -1},
        .directions = {{spacing, 0, 0}, {0, spacing, 0}, {0, 0, spacing}},
    };
}

static void check(glow_world_t *world, bool failed)
{
    if (failed) {
        fprintf(stderr, "waves: %s\n", glow_get_errors(world));
        exit(1);
    }
}

static void save_ppm(const VizData *picture, int frame)
{
    char path[32];
    snprintf(path, sizeof path, "waves-%d.ppm", frame);
    int width = (int)picture->sizes[0], height = (int)picture->sizes[1];
    FILE *file = fopen(path, "wb");
    if (!file || fprintf(file, "P6 %d %d 255\n", width, height) < 0 ||
        fwrite(picture->data, (size_t)picture->strides[1], height, file) != (size_t)height || fclose(file) != 0) {
        perror(path);
        exit(1);
    }
}

static void draw(glow_world_t *world, Grid grid, int frame)
{
    VizData wave = interior(grid), picture;
    check(world, glow_reset(world) || glow_borrow_input_wave(world, &wave) ||
                     glow_input_set_angle(world, 0.125F * (float)frame) || glow_create_strands(world));
    glow_run(world, 0);
    check(world, glow_view_output_picture(world, &picture));
    save_ppm(&picture, frame);
    glow_release(&picture);
}

int main(void)
{
    static Grid grids[2];
    glow_world_t *world = glow_new_world();
    check(world, glow_init_world(world));
    for (int step = 1; step <= FRAMES * STEPS_PER_FRAME; step++) {
        advance(grids[(step - 1) % 2], grids[step % 2], step);
        if (step % STEPS_PER_FRAME == 0)
            draw(world, grids[step % 2], step / STEPS_PER_FRAME);
    }
    glow_shutdown(world);
    return 0;
}
