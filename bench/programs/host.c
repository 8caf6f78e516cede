/* Renders a cube of floats with glow.viz, as embedding_host.py does. Usage: host RAW_FILE SIDE PICTURE_SIDE THREADS OUT
 *
 * It prints the time from making the world to holding the picture, as usr=SECONDS. With a PICTURE_SIDE of 0 it only
 * reads the cube. */
#include "glow.h"
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

static bool render(const VizData *wave, int picture_side, int threads, const char *path)
{
    double start = omp_get_wtime();
    glow_world_t *world = glow_new_world();
    VizData picture;
    if (glow_init_world(world) || glow_set_num_workers(world, threads) || glow_borrow_input_wave(world, wave) ||
        glow_input_set_side(world, picture_side) || glow_create_strands(world) || glow_finish(world) ||
        glow_view_output_picture(world, &picture)) {
        fprintf(stderr, "%s\n", glow_get_errors(world));
        return false;
    }
    printf("usr=%f\n", omp_get_wtime() - start);
    FILE *file = fopen(path, "wb");
    bool is_saved = file && fwrite(picture.data, picture.strides[1] * picture_side, 1, file) == 1;
    glow_release(&picture);
    glow_shutdown(world);
    return file && fclose(file) == 0 && is_saved;
}

int main(int argc, char **argv)
{
    if (argc != 6)
        return 1;
    long side = strtol(argv[2], NULL, 10), picture_side = strtol(argv[3], NULL, 10);
    size_t bytes = sizeof(float) * side * side * side;
    double spacing = 2.0 / (double)(side - 1);
    float *samples = malloc(bytes);
    FILE *file = fopen(argv[1], "rb");
    bool ok = samples && file && fread(samples, bytes, 1, file) == 1;
    VizData wave = {.data = samples, .type = VIZ_FLOAT, .axis_count = 3, .sizes = {side, side, side}};
    for (int axis = 0; axis < 3; axis++) {
        wave.origin[axis] = -1;
        wave.directions[axis][axis] = spacing;
    }
    ok = ok && (picture_side == 0 || render(&wave, (int)picture_side, (int)strtol(argv[4], NULL, 10), argv[5]));
    if (file)
        fclose(file);
    free(samples);
    return !ok;
}
