/* Launches: tiles, reductions, blocks, text and faults. */
#include "data/image.h"
#include "device/tiles.h"
#include "launch_fixture.h"
#include "random.h"

#include <math.h>

static const int BLOCK_COUNTS[] = {1, 3, 50};
enum { SETTINGS = COUNT_OF(THREAD_COUNTS) * COUNT_OF(BLOCK_COUNTS) };

static VizWorld *open_setting(Fixture *fixture, int setting)
{
    return open_world(fixture, (VizProgram){0}, THREAD_COUNTS[setting % COUNT_OF(THREAD_COUNTS)],
                      BLOCK_COUNTS[setting / COUNT_OF(THREAD_COUNTS)]);
}

static int64_t element_at(const VizArguments *arguments, int x, int y, int z)
{
    return x + arguments->extent[0] * (y + (int64_t)arguments->extent[1] * z);
}

static void tiles_cover_any_domain_once(void **state)
{
    (void)state;
    static const int lane_counts[] = {1, 4, 8, 16};
    uint64_t seed = 1;
    for (int trial = 0; trial < 400; trial++) {
        VizKernelInfo kernel = {.lanes = lane_counts[random_below(&seed, 4)],
                                .packing = trial % 2 ? VIZ_ROWS : VIZ_SQUARES,
                                .cost = 1 << random_below(&seed, 18)};
        int32_t extent[3] = {1 + random_below(&seed, 1 << random_below(&seed, 9)),
                             1 + random_below(&seed, 1 << random_below(&seed, 8)), 1 + random_below(&seed, 5)};
        int64_t count = (int64_t)extent[0] * extent[1] * extent[2];
        char *visits = calloc((size_t)count, 1);
        VizTiling tiling = viz_tiling(&kernel, extent);
        int64_t covered = 0;
        for (int64_t task = 0; task < tiling.task_count; task++) {
            int64_t promised = viz_elements_before(&tiling, task);
            assert_null(memchr(visits + covered, 0, (size_t)(promised - covered)));
            covered = promised;
            for (int64_t tile = viz_first_tile(&tiling, task); tile < viz_first_tile(&tiling, task + 1); tile++) {
                VizBox box = viz_tile_box(&tiling, tile);
                assert_int_equal(box.lo[0] % tiling.packet_width, 0);
                assert_int_equal(box.lo[1] % (kernel.lanes / tiling.packet_width), 0);
                for (int z = box.lo[2]; z < box.hi[2]; z++)
                    for (int y = box.lo[1]; y < box.hi[1]; y++)
                        for (int x = box.lo[0]; x < box.hi[0]; x++)
                            visits[x + extent[0] * (y + extent[1] * z)]++;
            }
        }
        assert_true(visits[0] == 1 && memcmp(visits, visits + 1, (size_t)count - 1) == 0);
        free(visits);
    }
}

static void tiles_suit_the_domain(void **state)
{
    (void)state;
    VizKernelInfo kernel = {.lanes = 16, .packing = VIZ_SQUARES, .cost = 2000};
    VizTiling picture = viz_tiling(&kernel, (int32_t[]){1024, 768, 1});
    assert_true(picture.packet_width == 4 && picture.size[0] == 16 && picture.size[1] == 16);
    assert_int_equal(viz_tiling(&kernel, (int32_t[]){1000, 1, 1}).packet_width, 16);
    assert_int_equal(viz_tiling(&kernel, (int32_t[]){1, 1000, 1}).packet_width, 1);
    assert_int_equal(viz_tiling(&kernel, (int32_t[]){1000, 1, 1}).task_count, 16);
    assert_true(viz_tiling(&kernel, (int32_t[]){INT32_MAX, INT32_MAX, 1}).task_count <= 1 << 21);
}

/* Its terms differ so much that any other order of adding them shows. */
static double term(int64_t element)
{
    uint64_t seed = (uint64_t)element;
    return ldexp(random_between(&seed, -1, 1), (int)(element % 40));
}

static const VizResult TOTALS[] = {{VIZ_COLLECT, VIZ_INT64, 1},
                                   {VIZ_SUM, VIZ_DOUBLE, 1},
                                   {VIZ_MIN, VIZ_FLOAT, 1},
                                   {VIZ_MAX, VIZ_INT32, 1},
                                   {VIZ_PRODUCT, VIZ_INT32, 1}};

static void total(const VizArguments *arguments, const VizBox *box, VizWorker *worker, VizScalar *partials)
{
    (void)worker;
    double sum = 0;
    double least = INFINITY;
    int64_t element = 0;
    uint32_t product = 1;
    for (int z = box->lo[2]; z < box->hi[2]; z++) {
        for (int y = box->lo[1]; y < box->hi[1]; y++) {
            for (int x = box->lo[0]; x < box->hi[0]; x++) {
                element = element_at(arguments, x, y, z);
                ((int64_t *)arguments->results[0])[element] = element;
                sum += term(element);
                least = fmin(least, term(element));
                product *= 2 * (uint32_t)element + 1;
            }
        }
    }
    partials[1].real = sum;
    partials[2].real = least;
    partials[3].integer = element;
    partials[4].integer = (int32_t)product;
}

static const VizKernelInfo TOTAL = {.run = total, .lanes = 4, .cost = HEAVY, .result_count = 5, .results = TOTALS};

static void reductions_have_the_same_bits_for_any_threads_and_blocks(void **state)
{
    (void)state;
    enum { COUNT = 37 * 41 * 23 };
    long double sum = 0;
    double least = INFINITY;
    uint32_t product = 1;
    for (int element = 0; element < COUNT; element++) {
        sum += term(element);
        least = fmin(least, term(element));
        product *= 2 * (uint32_t)element + 1;
    }
    double first_sum = 0;
    for (int setting = 0; setting < SETTINGS; setting++) {
        Fixture fixture;
        VizScalar results[5];
        assert_true(viz_launch(open_setting(&fixture, setting), &(VizLaunch){&TOTAL, .extent = {37, 41, 23}}, results));
        assert_int_equal(viz_array_length(results[0].array), COUNT);
        for (int element = 0; element < COUNT; element++)
            assert_int_equal(viz_array_get(results[0].array, element, 0).integer, element);
        first_sum = setting == 0 ? results[1].real : first_sum;
        assert_true(results[1].real == first_sum && fabsl(first_sum / sum - 1) < 1e-12);
        assert_true(results[2].real == least);
        assert_int_equal(results[3].integer, COUNT - 1);
        assert_int_equal(results[4].integer, (int32_t)product);
        close_world(&fixture);
    }
}

static void an_empty_domain_gives_identities(void **state)
{
    (void)state;
    Fixture fixture;
    VizScalar results[5];
    assert_true(viz_launch(open_setting(&fixture, 1), &(VizLaunch){&TOTAL, .extent = {INT64_MAX, -3, 1}}, results));
    assert_int_equal(viz_array_length(results[0].array), 0);
    assert_true(results[1].real == 0 && results[2].real == INFINITY);
    assert_true(results[3].integer == INT32_MIN && results[4].integer == 1);
    close_world(&fixture);
}

static void a_domain_that_is_too_large_fails_at_its_site(void **state)
{
    (void)state;
    static const int64_t extents[][3] = {
        {INT32_MAX + 1LL, 1, 1}, {INT32_MAX, INT32_MAX, 1}, {INT32_MAX, INT32_MAX, INT32_MAX}, {100000, 100000, 1000}};
    for (int i = 0; i < COUNT_OF(extents); i++) {
        Fixture fixture;
        VizScalar results[5];
        VizLaunch launch = {&TOTAL, {extents[i][0], extents[i][1], extents[i][2]}, .site = LAUNCH_SITE};
        assert_false(viz_launch(open_setting(&fixture, 0), &launch, results));
        assert_error_has(fixture.world, "test.viz:5");
        close_world(&fixture);
    }
}

/* Its second result is how many samples the smallest window held. */
static void difference(const VizArguments *arguments, const VizBox *box, VizWorker *worker, VizScalar *partials)
{
    (void)worker;
    const VizWindow *window = &arguments->windows[0];
    for (int z = box->lo[2]; z < box->hi[2]; z++) {
        for (int y = box->lo[1]; y < box->hi[1]; y++) {
            for (int x = box->lo[0]; x < box->hi[0]; x++) {
                float before = 0;
                float after = 0;
                viz_fetch_row_float(window, x - 1, y - 2, z - 1, 0, 1, &before);
                viz_fetch_row_float(window, x + 3, y + 1, z + 2, 0, 1, &after);
                ((float *)arguments->results[0])[element_at(arguments, x, y, z)] = after - before;
            }
        }
    }
    partials[1].integer = 1;
    for (int axis = 0; axis < 3; axis++)
        partials[1].integer *= window->box.hi[axis] - window->box.lo[axis];
}

static void blocks_see_only_their_footprints(void **state)
{
    (void)state;
    enum { COUNT = 21 * 9 * 12 };
    static const VizResult kinds[] = {{VIZ_COLLECT, VIZ_FLOAT, 1}, {VIZ_MIN, VIZ_INT64, 1}};
    static const VizKernelInfo kernel = {
        .run = difference, .lanes = 4, .cost = HEAVY, .image_count = 1, .result_count = 2, .results = kinds};
    for (VizBorder border = VIZ_CLAMP; border <= VIZ_PAD; border++) {
        Fixture fixture;
        VizWorld *world = open_setting(&fixture, 1);
        VizArray *samples = viz_array_new(world, VIZ_INT16, 1, COUNT);
        uint64_t seed = 2;
        for (int i = 0; i < COUNT; i++)
            ((int16_t *)samples->data)[i] = (int16_t)random_below(&seed, 30000);
        VizImage *image = viz_image_shaped(world, samples, 3, (int64_t[]){21, 9, 12}, (int64_t[]){0, 0, 0});
        image = viz_image_bordered(world, image, border, (double[]){7});
        VizFootprint footprint = {true, {-1, -2, -1}, {3, 1, 2}};
        VizLaunch launch = {&kernel, {21, 9, 12}, .images = &image, .footprints = &footprint};
        VizScalar whole[2];
        assert_true(viz_launch(world, &launch, whole));
        assert_int_equal(whole[1].integer, COUNT);
        for (int blocks = 3; blocks < 2000; blocks *= 5) {
            viz_world_set_blocks(world, blocks);
            footprint.is_bounded = blocks != 15;
            VizScalar split[2];
            assert_true(viz_launch(world, &launch, split));
            assert_memory_equal(split[0].array->data, whole[0].array->data, COUNT * sizeof(float));
            assert_int_equal(split[1].integer < COUNT, footprint.is_bounded);
        }
        close_world(&fixture);
    }
}

typedef struct {
    int phase_count;
    int64_t first_fault; /* every fifth element from this one on faults, between its two lines of the last phase */
} Chatter;

static void chat_packet(const Chatter *chatter, VizWorker *worker, unsigned lanes, const int64_t elements[4])
{
    viz_begin_packet(worker);
    for (int line = 0; line < 2 * chatter->phase_count; line++) {
        bool has_faulted = false;
        for (int lane = 3; lane >= 0; lane--) {
            int64_t past = elements[lane] - chatter->first_fault;
            if (!(lanes >> lane & 1U))
                continue;
            if (line == 2 * chatter->phase_count - 1 && past >= 0 && past % 5 == 0) {
                viz_fault(worker, INDEX_SITE, elements[lane], -elements[lane], 77);
                has_faulted = true;
            } else {
                print_line(worker, line / 2, elements[lane], elements[lane], line);
            }
        }
        if (has_faulted) {
            lanes = viz_retry_lanes(worker, lanes, elements);
            if (lanes != 0)
                chat_packet(chatter, worker, lanes, elements);
            return;
        }
    }
}

static void chat(const VizArguments *arguments, const VizBox *box, VizWorker *worker, VizScalar *partials)
{
    (void)partials;
    int width = arguments->packet_width;
    for (int z = box->lo[2]; z < box->hi[2]; z++) {
        for (int y = box->lo[1]; y < box->hi[1]; y += 4 / width) {
            for (int x = box->lo[0]; x < box->hi[0]; x += width) {
                int64_t elements[4];
                unsigned lanes = 0;
                for (int lane = 0; lane < 4; lane++) {
                    elements[lane] = element_at(arguments, x + lane % width, y + lane / width, z);
                    lanes |= (unsigned)(x + lane % width < box->hi[0] && y + lane / width < box->hi[1]) << lane;
                }
                chat_packet(arguments->scalars, worker, lanes, elements);
            }
        }
    }
}

static void check_chatter(Chatter chatter, const int64_t extent[3])
{
    int64_t count = extent[0] * extent[1] * extent[2];
    VizText expected = {0};
    for (int phase = 0; phase < chatter.phase_count; phase++) {
        for (int64_t element = 0; element < count && element <= chatter.first_fault; element++) {
            expect_line(&expected, element, 2 * phase);
            if (element != chatter.first_fault || phase != chatter.phase_count - 1)
                expect_line(&expected, element, 2 * phase + 1);
        }
    }
    for (int setting = 0; setting < 2 * SETTINGS; setting++) {
        VizKernelInfo kernel = {.run = chat,
                                .lanes = 4,
                                .packing = setting % 2 ? VIZ_ROWS : VIZ_SQUARES,
                                .cost = setting % 4 < 2 ? HEAVY : 100,
                                .prints = true,
                                .prints_phases = chatter.phase_count > 1};
        Fixture fixture;
        VizLaunch launch = {&kernel, {extent[0], extent[1], extent[2]}, .scalars = &chatter};
        assert_int_equal(viz_launch(open_setting(&fixture, setting / 2), &launch, NULL), chatter.first_fault >= count);
        assert_string_equal(fixture.printed.bytes, expected.bytes);
        if (chatter.first_fault < count) {
            char element[32];
            (void)snprintf(element, sizeof element, "element %d", (int)chatter.first_fault);
            assert_error_has(fixture.world, element);
            assert_error_has(fixture.world, "test.viz:1");
            assert_error_has(fixture.world, "out of range");
            assert_error_has(fixture.world, "77");
        }
        close_world(&fixture);
    }
    viz_text_free(&expected);
}

static void text_comes_by_phase_and_then_element(void **state)
{
    (void)state;
    check_chatter((Chatter){1, INT32_MAX}, (int64_t[]){45, 19, 3});
    check_chatter((Chatter){3, INT32_MAX}, (int64_t[]){31, 13, 1});
    check_chatter((Chatter){3, INT32_MAX}, (int64_t[]){1, 1, 1});
}

static void the_first_fault_wins_and_follows_its_text(void **state)
{
    (void)state;
    check_chatter((Chatter){1, 1003}, (int64_t[]){45, 19, 3});
    check_chatter((Chatter){2, 58}, (int64_t[]){31, 13, 1});
    check_chatter((Chatter){1, 0}, (int64_t[]){100, 1, 1});
}

typedef struct {
    const Fixture *fixture;
    int64_t done;
    size_t printed_by_half;
} Watcher;

static void watch(void *data, const VizProgress *progress)
{
    Watcher *watcher = data;
    assert_true(watcher->done <= progress->done && progress->done <= progress->total);
    watcher->done = progress->done;
    if (progress->done <= progress->total / 2)
        watcher->printed_by_half = watcher->fixture->printed.length;
}

static void a_launch_reports_progress_and_prints_as_it_goes(void **state)
{
    (void)state;
    Fixture fixture;
    Watcher watcher = {.fixture = &fixture};
    viz_world_set_progress(open_setting(&fixture, 0), watch, &watcher);
    VizKernelInfo kernel = {.run = chat, .lanes = 4, .packing = VIZ_SQUARES, .cost = 100, .prints = true};
    Chatter chatter = {1, INT32_MAX};
    assert_true(viz_launch(fixture.world, &(VizLaunch){&kernel, {64, 64, 1}, .scalars = &chatter}, NULL));
    assert_int_equal(watcher.done, 64 * 64);
    assert_true(watcher.printed_by_half > fixture.printed.length / 3);
    close_world(&fixture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tiles_cover_any_domain_once),
        cmocka_unit_test(tiles_suit_the_domain),
        cmocka_unit_test(reductions_have_the_same_bits_for_any_threads_and_blocks),
        cmocka_unit_test(an_empty_domain_gives_identities),
        cmocka_unit_test(a_domain_that_is_too_large_fails_at_its_site),
        cmocka_unit_test(blocks_see_only_their_footprints),
        cmocka_unit_test(text_comes_by_phase_and_then_element),
        cmocka_unit_test(the_first_fault_wins_and_follows_its_text),
        cmocka_unit_test(a_launch_reports_progress_and_prints_as_it_goes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
