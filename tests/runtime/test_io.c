/* What only a host program can see of files: memory, threads, and what Teem makes of ours. tests/test_files.py has the
 * rest. */
#include "data_fixture.h"
#include "io/load.h"
#include "io/save.h"
#include <pthread.h>
#include <stdlib.h>
#include <teem/nrrd.h>
#include <unistd.h>

static char path[] = P_tmpdir "/viz-test-io-XXXXXX";

static int make_file(void **state)
{
    (void)state;
    return close(mkstemp(path));
}

static int remove_file(void **state)
{
    (void)state;
    return unlink(path);
}

static void save(VizWorld *world, const VizRaster *raster)
{
    VizTemporary temporary = {""};
    assert_true(viz_save(world, path, raster, &temporary));
    assert_string_equal(temporary.path, "");
}

static void teem_reads_what_is_saved(void **state)
{
    const int16_t samples[] = {1, -2, 3, -4, 5, -6};
    VizOrientation orientation = {{0.1, 5846925.25, 3}, {{0, 2, 0}, {0.75, 0, 0}, {0, 0, -1}}, VIZ_FRAME_LPS};
    save(*state, &(VizRaster){samples, VIZ_INT16, 3, 1, (int[]){3}, 3, (int64_t[]){1, 2, 1}, true,
                              .orientation = &orientation});

    Nrrd *nrrd = nrrdNew();
    assert_int_equal(nrrdLoad(nrrd, path, NULL), 0);
    assert_true(nrrd->type == nrrdTypeShort && nrrd->dim == 4 && nrrd->axis[2].size == 2);
    assert_true(nrrd->axis[0].kind == nrrdKind3Vector && nrrd->axis[1].kind == nrrdKindSpace);
    assert_int_equal(nrrd->space, nrrdSpaceLeftPosteriorSuperior);
    assert_memory_equal(nrrd->spaceOrigin, orientation.origin, sizeof orientation.origin);
    assert_memory_equal(nrrd->axis[1].spaceDirection, ((double[]){0, 0.75, 0}), 3 * sizeof(double));
    assert_memory_equal(nrrd->data, samples, sizeof samples);
    nrrdNuke(nrrd);
}

static void a_saved_image_is_mapped_and_has_a_margin(void **state)
{
    /* At one of these lengths, the file ends on a page. */
    static const double samples[512];
    for (int64_t length = 400; length <= 512; length++) {
        save(*state, &(VizRaster){samples, VIZ_DOUBLE, 1, 0, NULL, 1, &length, .is_grid = true});
        VizImage *image = viz_load_image(*state, (VizOrigin){.path = path}, 1, 1);
        const VizWindow *window = viz_image_window(image);
        assert_int_equal(image->samples->handle.buffer.kind, VIZ_BUFFER_FILE);
        assert_int_equal((uintptr_t)window->origin % VIZ_BUFFER_MARGIN, 0);
        assert_int_equal(window->readable, length + VIZ_BUFFER_MARGIN / sizeof(double));
        assert_true(((const double *)window->origin)[window->readable - 1] == 0);
        viz_image_release(image);
    }
}

static void a_mapped_sequence_can_grow(void **state)
{
    save(*state, &(VizRaster){(int32_t[]){4, 5}, VIZ_INT32, 1, -1, NULL, 1, (int64_t[]){2}, .is_grid = false});
    VizArray *array = viz_load_sequence(*state, (VizOrigin){.path = path}, VIZ_INT32, 1);
    array = viz_array_append(*state, array, &(int32_t){6}, 1);
    assert_memory_equal(array->data, ((int32_t[]){4, 5, 6}), 3 * sizeof(int32_t));
}

static void *fail_often(void *failures)
{
    void *world;
    make_world(&world);
    for (int i = 0; i < 300; i++)
        *(int *)failures +=
            !viz_load_image(world, (VizOrigin){.path = path}, 1, 1) && strstr(viz_world_error(world), "quaternion");
    free_world(&world);
    return NULL;
}

static void two_threads_can_fail_at_once(void **state)
{
    (void)state;
    FILE *stream = fopen(path, "w");
    assert_non_null(stream);
    fputs("NRRD0004\ntype: quaternion\ndimension: 1\nsizes: 1\nencoding: ascii\n\n1\n", stream);
    fclose(stream);
    pthread_t other;
    int failures[2] = {0};
    assert_int_equal(pthread_create(&other, NULL, fail_often, &failures[0]), 0);
    fail_often(&failures[1]);
    pthread_join(other, NULL);
    assert_true(failures[0] == 300 && failures[1] == 300);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(teem_reads_what_is_saved),
        WORLD_TEST(a_saved_image_is_mapped_and_has_a_margin),
        WORLD_TEST(a_mapped_sequence_can_grow),
        cmocka_unit_test(two_threads_can_fail_at_once),
    };
    return cmocka_run_group_tests(tests, make_file, remove_file);
}
