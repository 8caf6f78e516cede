/* A simulation whose ranks hold columns of a grid, with ghost cells. Its communicator has them in reverse. */
#include "situ.h"
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NX = 9, NY = 6, NZ = 7, GHOST = -1000 };

#define EXPECT(condition) expect(condition, __LINE__)

static void expect(bool holds, int line)
{
    if (!holds) {
        fprintf(stderr, "situ.c:%d: an expectation failed\n", line);
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

static void expect_refusal(situ_world_t *world, const VizData *block, const char *words)
{
    EXPECT(!situ_reset(world) && !situ_borrow_input_u(world, block) && situ_create_strands(world));
    char *errors = situ_get_errors(world);
    EXPECT(strstr(errors, words));
    free(errors);
}

static float sample(int64_t x, int64_t y, int64_t z)
{
    return (float)(x + 10 * y + 100 * (z < NZ ? z : NZ - 1));
}

/* Four ranks have uneven quarters. */
static VizData own_column(int rank, int rank_count, float grid[NZ][NY + 2][NX + 2])
{
    int x0 = rank % 2 ? 2 : 0, x1 = rank % 2 || rank_count == 1 ? NX : 2;
    int y0 = rank / 2 ? 5 : 0, y1 = rank / 2 || rank_count == 1 ? NY : 5;
    for (int z = 0; z < NZ; z++)
        for (int y = -1; y <= NY; y++)
            for (int x = -1; x <= NX; x++)
                grid[z][y + 1][x + 1] = x >= x0 && x < x1 && y >= y0 && y < y1 ? sample(x, y, z) : GHOST;
    return (VizData){.data = &grid[0][y0 + 1][x0 + 1],
                     .type = VIZ_FLOAT,
                     .axis_count = 3,
                     .sizes = {x1 - x0, y1 - y0, NZ},
                     .strides = {0, sizeof grid[0][0], sizeof grid[0]},
                     .origin = {x0 + 0.5, y0, 0},
                     .is_block = true,
                     .start = {x0, y0, 0}};
}

static void check_image(situ_world_t *world, int64_t first_layer, int64_t end_layer)
{
    VizData v;
    EXPECT(!situ_view_output_v(world, &v));
    EXPECT(v.sizes[0] == NX && v.sizes[1] == NY && v.sizes[2] == end_layer - first_layer && v.start[2] == first_layer);
    EXPECT(v.origin[0] == 0.5 && v.origin[2] == (double)first_layer);
    const float *next = v.data;
    for (int64_t z = first_layer; z < end_layer; z++)
        for (int y = 0; y < NY; y++)
            for (int x = 0; x < NX; x++)
                EXPECT(*next++ == sample(x, y, z) + sample(x, y, z + 1));
    situ_release(&v);
}

int main(void)
{
    int rank, rank_count;
    MPI_Comm reversed;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
    rank = rank_count - 1 - rank;
    MPI_Comm_split(MPI_COMM_WORLD, 0, rank, &reversed);

    float grid[NZ][NY + 2][NX + 2];
    int32_t numbers[] = {-rank, -rank, -rank};
    VizData block = own_column(rank, rank_count, grid), sorted;
    VizData xs = {.data = numbers, .type = VIZ_INT32, .axis_count = 1, .sizes = {rank}, .is_block = true};
    situ_world_t *world = situ_new_world();
    EXPECT(!situ_init_world(world) && !situ_set_communicator(world, &reversed) && !situ_borrow_input_xs(world, &xs));

    VizData wrong = block;
    wrong.start[2] = 1;
    expect_refusal(world, &wrong, rank_count > 1 ? "the box around them" : "no other rank has the rest");
    wrong.start[0] = wrong.start[2] = 0;
    if (rank_count > 1)
        expect_refusal(world, &wrong, "overlap");
    wrong.is_block = rank != 2;
    if (rank_count > 1)
        expect_refusal(world, &wrong, "did not give a block");

    EXPECT(!situ_reset(world) && !situ_borrow_input_u(world, &block));
    EXPECT(!situ_create_strands(world) && !situ_finish(world) && !situ_view_blocks(world, true));
    check_image(world, NZ * rank / rank_count, NZ * (rank + 1) / rank_count);
    EXPECT(!situ_view_blocks(world, false));
    check_image(world, 0, NZ);
    EXPECT(!situ_view_output_sorted(world, &sorted) && sorted.sizes[0] == (rank_count > 1 ? 6 : 0));
    EXPECT(rank_count == 1 || memcmp(sorted.data, (int32_t[]){-3, -3, -3, -2, -2, -1}, 6 * sizeof(int32_t)) == 0);
    situ_release(&sorted);
    situ_shutdown(world);
    MPI_Finalize();
}
