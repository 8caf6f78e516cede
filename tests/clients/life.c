/* The life of worlds: their order of calls, failures, resets, threads and callbacks. */
#include "ports.h"
#include "spin.h"
#include "swarming.h"
#include "walk.h"

#include <fenv.h>
#include <locale.h>
#include <pthread.h>
#include <semaphore.h>

static const float samples[2][3] = {{1, 2, 3}, {4, 5, 6}};
static const VizData image = {.data = samples, .type = VIZ_FLOAT, .axis_count = 2, .sizes = {3, 2}};
static const VizData flow = {.data = samples, .type = VIZ_FLOAT, .components = 2, .axis_count = 2, .sizes = {3, 1}};

static swarm_world_t *new_swarm(void)
{
    swarm_world_t *world = swarm_new_world();
    CHECK(world && !swarm_init_world(world));
    return world;
}

static walk_world_t *new_walk(Printed *printed)
{
    walk_world_t *world = walk_new_world();
    CHECK(!walk_init_world(world) && !walk_borrow_input_img(world, &image));
    CHECK(!walk_set_printer_cb(world, keep_text, printed));
    return world;
}

static ports_world_t *new_ports(Printed *printed)
{
    ports_world_t *world = ports_new_world();
    CHECK(!ports_init_world(world) && !ports_copy_input_flow(world, &flow));
    CHECK(!ports_set_printer_cb(world, keep_text, printed));
    return world;
}

static float number(const VizData *data, int index)
{
    return ((const float *)data->data)[index];
}

static void a_thousand_worlds_leak_nothing(void)
{
    for (int i = 0; i < 1000; i++) {
        swarm_world_t *world = new_swarm();
        CHECK(!swarm_input_set_bad_step(world, i % 4 == 3 ? 2 : -1));
        CHECK(run_swarm(world) == (i % 4 != 3));
        swarm_shutdown(world);
    }
}

/* The sanitizer's own count, since memory that the world still holds is no leak to it. */
size_t __sanitizer_get_current_allocated_bytes(void); /* NOLINT(readability-identifier-naming) */

static void a_world_does_not_grow_with_its_runs(void)
{
    swarm_world_t *world = new_swarm();
    size_t settled = 0;
    CHECK(!swarm_set_num_workers(world, 1));
    for (int i = 0; i < 300; i++) {
        char name[16];
        snprintf(name, sizeof name, "name %03d", i);
        CHECK(!swarm_input_set_name(world, name) && !swarm_input_set_bad_step(world, i % 3 ? -1 : 2));
        CHECK(run_swarm(world) == (i % 3 != 0));
        free(swarm_get_errors(world));
        CHECK(!swarm_reset(world));
        settled = i == 11 ? __sanitizer_get_current_allocated_bytes() : settled;
    }
    CHECK(__sanitizer_get_current_allocated_bytes() == settled);
    swarm_shutdown(world);
}

static void calls_out_of_order_are_errors(void)
{
    swarm_world_t *world = swarm_new_world();
    VizData view;
    Printed printed = {""};
    CHECK(swarm_input_set_lifetime(world, 1) && mentions(swarm_get_errors(world), "init_world"));
    CHECK(swarm_create_strands(world) && swarm_reset(world) && mentions(swarm_get_errors(world), "first\nthe world"));
    CHECK(!swarm_any_errors(world) && !swarm_init_world(world) && swarm_num_strands(world) == 0);
    CHECK(swarm_init_world(world) && mentions(swarm_get_errors(world), "already"));
    CHECK(swarm_run(world, 0) == 0 && mentions(swarm_get_errors(world), "has not been set up"));
    CHECK(swarm_finish(world) && mentions(swarm_get_errors(world), "has not been set up"));
    CHECK(swarm_view_output_pos(world, &view) && !view.data && mentions(swarm_get_errors(world), "cannot read"));
    CHECK(swarm_create_strands(world) && mentions(swarm_get_errors(world), "'seeds'"));

    CHECK(!swarm_set_printer_cb(world, keep_text, &printed));
    CHECK(!swarm_borrow_input_seeds(world, &seed_data) && !swarm_create_strands(world));
    CHECK(swarm_create_strands(world) && mentions(swarm_get_errors(world), "cannot set up"));
    CHECK(swarm_input_set_lifetime(world, 1) && mentions(swarm_get_errors(world), "reset"));
    Nrrd *nrrd = nrrdNew();
    CHECK(swarm_output_get_pos(world, nrrd) && mentions(swarm_get_errors(world), "no stable strands"));
    CHECK(swarm_run(world, 0) == 5 && !swarm_output_get_pos(world, nrrd) && !swarm_any_errors(world));
    nrrdNuke(nrrd);
    swarm_shutdown(world);
}

static void bad_arguments_are_errors(void)
{
    Printed printed = {""};
    walk_world_t *world = new_walk(&printed);
    VizData bad[] = {image, image, image, image, image, image, image};
    bad[0].data = NULL;
    bad[1].axis_count = 3;
    bad[2].components = 2;
    bad[3].sizes[1] = -1;
    bad[4].type = (VizSampleType)15;
    bad[5].directions[0][0] = 1;
    bad[6].strides[1] = INT64_MIN;
    const char *const words[] = {"null", "axes is 3", "components is 2", "axis 1", "15", "singular", "strides"};
    for (int i = 0; i < COUNT_OF(bad); i++) {
        CHECK(walk_borrow_input_img(world, &bad[i]) && mentions(walk_get_errors(world), words[i]));
        CHECK(walk_copy_input_img(world, &bad[i]) && mentions(walk_get_errors(world), "input 'img'"));
    }
    Nrrd *empty = nrrdNew();
    CHECK(walk_input_set_img(world, empty) && mentions(walk_get_errors(world), "no numbers"));
    nrrdNuke(empty);
    CHECK(walk_input_set_by_name_img(world, "absent.nrrd") && mentions(walk_get_errors(world), "absent.nrrd"));
    CHECK(walk_input_set_greeting(world, NULL) && walk_input_set_shift(world, NULL) && walk_input_set_img(world, NULL));
    CHECK(walk_view_output_tally(world, NULL) && mentions(walk_get_errors(world), "null pointer"));
    CHECK(!walk_create_strands(world) && walk_run(world, 0) == 3);
    walk_shutdown(world);

    CHECK(walk_init_world(NULL) && walk_run(NULL, 0) == 0 && mentions(walk_get_errors(NULL), "no world"));
    walk_shutdown(NULL);
}

static void a_failed_world_can_be_reset(void)
{
    swarm_world_t *world = new_swarm();
    VizData view;
    CHECK(!swarm_input_set_bad_step(world, 2) && !run_swarm(world));
    CHECK(mentions(swarm_get_errors(world), "swarm.viz:15: index -2 is out of range"));
    CHECK(swarm_view_snapshot_pos(world, &view) && mentions(swarm_get_errors(world), "must be reset"));
    CHECK(!swarm_reset(world) && !swarm_input_set_bad_step(world, -1) && run_swarm(world));
    swarm_shutdown(world);
}

static void every_type_of_input_is_set_and_read(void)
{
    Printed printed = {""};
    ports_world_t *world = new_ports(&printed);
    float turn[4] = {1, 2, 3, 4}, ends[2][2] = {{5, 6}, {7, 8}};
    const char *words[2] = {"α", ""};
    bool switches[2] = {false, true};
    VizData numbers = {.data = (double[]){1.9, -2.9, 3}, .type = VIZ_DOUBLE, .axis_count = 1, .sizes = {3}};
    VizData marks = {.data = (uint8_t[]){0, 7}, .type = VIZ_UINT8, .axis_count = 1, .sizes = {2}};
    CHECK(!ports_input_set_flag(world, false) && !ports_input_set_big(world, -7000000000) &&
          !ports_input_set_turn(world, turn) && !ports_input_set_ends(world, ends) &&
          !ports_input_set_words(world, words) && !ports_input_set_switches(world, switches) &&
          !ports_borrow_input_numbers(world, &numbers) && !ports_borrow_input_marks(world, &marks));

    /* The program assigns to two of its inputs, and a reset undoes that. */
    for (int i = 0; i < 2; i++) {
        printed.text[0] = '\0';
        CHECK(!ports_reset(world) && !ports_create_strands(world) && ports_run(world, 0) == 0);
        CHECK(strcmp(printed.text, "false -3 -7000000000 0.5 plain [1,2,3] [[1,2],[3,4]] {[5,6],[7,8]} {α,} "
                                   "{false,true} {1,-2,3} {false,true}\n") == 0);
    }
    int32_t count;
    char *got_words[2];
    void *nothing = world;
    memset(ends, 0, sizeof ends);
    ports_input_get_count(world, &count);
    ports_input_get_ends(world, ends);
    ports_input_get_words(world, got_words);
    ports_input_get_numbers(world, &nothing);
    CHECK(count == -2 && ends[1][0] == 7 && strcmp(got_words[0], "α") == 0 && !nothing && !ports_any_errors(world));
    ports_shutdown(world);
}

static void top_level_outputs_follow_main(void)
{
    Printed printed = {""};
    ports_world_t *world = new_ports(&printed);
    VizData placed = flow, scaled, same, twice;
    placed.origin[1] = 7;
    placed.directions[0][1] = 2;
    placed.directions[1][0] = 3;
    CHECK(!ports_borrow_input_flow(world, &placed) && !ports_create_strands(world));
    CHECK(ports_view_output_scaled(world, &scaled) && mentions(ports_get_errors(world), "has not finished"));
    CHECK(!ports_finish(world) && !ports_finish(world) && strchr(printed.text, '\n')[1] == '\0');
    CHECK(!ports_view_output_scaled(world, &scaled) && !ports_view_output_same(world, &same));
    CHECK(!ports_view_output_twice(world, &twice));
    Nrrd *nrrd = nrrdNew();
    CHECK(!ports_output_get_scaled(world, nrrd) && !nrrdCheck(nrrd));
    ports_shutdown(world);

    CHECK(scaled.components == 2 && scaled.sizes[0] == 3 && scaled.strides[1] == 24 && number(&scaled, 5) == 3);
    CHECK(scaled.origin[1] == 7 && scaled.directions[0][1] == 2 && scaled.directions[1][0] == 3);
    CHECK(same.data != samples && number(&same, 5) == 6);
    CHECK(twice.components == 4 && twice.axis_count == 1 && twice.sizes[0] == 1 && number(&twice, 3) == 2);
    CHECK(nrrd->axis[0].kind == nrrdKind2Vector && nrrd->axis[1].spaceDirection[1] == 2 && nrrd->spaceOrigin[1] == 7);
    nrrdNuke(nrrd);
    ports_release(&scaled);
    ports_release(&same);
    ports_release(&twice);
    ports_release(&twice);
}

static void a_view_is_no_copy_and_never_changes(void)
{
    Printed printed = {""};
    walk_world_t *world = new_walk(&printed);
    VizData first, second, again;
    CHECK(!walk_create_strands(world) && walk_run(world, 1) == 1 && !walk_view_snapshot_tally(world, &first));
    CHECK(walk_run(world, 1) == 1 && !walk_view_snapshot_tally(world, &second));
    CHECK(!walk_view_output_tally(world, &again) && again.data == second.data);
    CHECK(number(&first, 11) == 6 && number(&second, 11) == 12);
    const void *memory = second.data;
    walk_release(&second);
    walk_release(&again);
    CHECK(walk_run(world, 0) == 1 && !walk_view_output_tally(world, &again) && again.data == memory);
    CHECK(!walk_reset(world) && !walk_input_set_extra(world, 5) && !walk_create_strands(world));
    CHECK(walk_run(world, 0) == 7 && number(&first, 11) == 6 && number(&again, 11) == 18);
    walk_release(&first);
    walk_release(&again);
    walk_shutdown(world);
}

static void borrowed_memory_is_read_by_each_run(void)
{
    Printed printed = {""};
    walk_world_t *world = new_walk(&printed);
    float cells[6] = {0};
    VizData in_place = {.data = cells, .type = VIZ_FLOAT, .axis_count = 2, .sizes = {3, 2}}, transposed = in_place;
    transposed.strides[0] = 2 * sizeof(float);
    transposed.strides[1] = sizeof(float);
    for (int round = 1; round <= 4; round++) {
        VizData tally;
        if (round % 2)
            CHECK(!walk_borrow_input_img(world, round == 1 ? &in_place : &transposed));
        cells[5] = (float)round;
        CHECK(!walk_create_strands(world) && walk_run(world, 0) == 3 && !walk_view_output_tally(world, &tally));
        CHECK(number(&tally, 11) == 3 * cells[5] && !walk_reset(world));
        walk_release(&tally);
    }
    walk_shutdown(world);
}

static void *swarm_and_walk(void *unused)
{
    for (int i = 0; i < 100; i++) {
        Printed printed = {""};
        swarm_world_t *swarm = new_swarm();
        walk_world_t *walk = new_walk(&printed);
        CHECK(!walk_create_strands(walk) && walk_run(walk, 1) == 1 && run_swarm(swarm) && walk_run(walk, 0) == 2);
        CHECK(strcmp(printed.text, "walking\n") == 0 && !walk_reset(walk) && !swarm_reset(swarm));
        /* Both libraries fail in Teem, whose errors are global. */
        CHECK(walk_input_set_by_name_img(walk, "bad.nrrd") && mentions(walk_get_errors(walk), "quaternion"));
        CHECK(swarm_input_set_by_name_seeds(swarm, "bad.nrrd") && mentions(swarm_get_errors(swarm), "quaternion"));
        swarm_shutdown(swarm);
        walk_shutdown(walk);
    }
    return unused;
}

static void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    CHECK(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static void worlds_and_libraries_run_on_two_threads(void)
{
    pthread_t other;
    write_file("bad.nrrd", "NRRD0004\ntype: quaternion\n\n");
    CHECK(pthread_create(&other, NULL, swarm_and_walk, NULL) == 0);
    swarm_and_walk(NULL);
    CHECK(pthread_join(other, NULL) == 0);
}

typedef struct {
    spin_world_t *world;
    sem_t is_spinning;
    Printed printed;
} Spinner;

static void note_progress(void *data, const VizProgress *progress)
{
    CHECK(progress->done > 0 && progress->done <= progress->total);
    sem_post(&((Spinner *)data)->is_spinning);
}

static void *cancel_spinner(void *data)
{
    Spinner *spinner = data;
    sem_wait(&spinner->is_spinning);
    spin_cancel(spinner->world);
    return NULL;
}

static bool note_print(void *data, char *text)
{
    keep_text(&((Spinner *)data)->printed, text);
    return sem_post(&((Spinner *)data)->is_spinning);
}

static void another_thread_cancels_a_launch(void)
{
    Spinner spinner = {.world = spin_new_world()};
    spin_world_t *world = spinner.world;
    pthread_t other;
    CHECK(sem_init(&spinner.is_spinning, 0, 0) == 0 && pthread_create(&other, NULL, cancel_spinner, &spinner) == 0);
    CHECK(!spin_init_world(world) && !spin_set_printer_cb(world, note_print, &spinner) && !spin_create_strands(world));
    CHECK(spin_run(world, 0) == 0 && mentions(spin_get_errors(world), "cancelled") && pthread_join(other, NULL) == 0);

    int reports = 0;
    CHECK(!spin_reset(world) && !spin_input_set_side(world, 1000) && !spin_set_num_workers(world, 1));
    CHECK(!spin_set_progress_cb(world, note_progress, &spinner) && !spin_create_strands(world) && !spin_finish(world));
    CHECK(sem_getvalue(&spinner.is_spinning, &reports) == 0 && reports > 10);

    CHECK(!spin_reset(world));
    spin_cancel(world);
    CHECK(spin_create_strands(world) && mentions(spin_get_errors(world), "cancelled"));
    spin_shutdown(world);
}

static void meddle(void *world, const VizProgress *progress)
{
    if (progress->steps != 2 || progress->total > 0)
        return;
    CHECK(swarm_num_active_strands(world) == 11 && swarm_run(world, 1) == 0 && swarm_reset(world));
    swarm_shutdown(world);
    CHECK(mentions(swarm_get_errors(world), "a callback may only"));
    swarm_cancel(world);
}

static void a_callback_may_only_cancel_or_query(void)
{
    swarm_world_t *world = new_swarm();
    CHECK(!swarm_set_progress_cb(world, meddle, world) && !run_swarm(world));
    CHECK(mentions(swarm_get_errors(world), "cancelled"));
    CHECK(!swarm_set_progress_cb(world, NULL, NULL) && !swarm_reset(world) && run_swarm(world));
    swarm_shutdown(world);
}

static bool keep_whole_characters(void *printed, char *text)
{
    CHECK((text[0] & 0xC0) != 0x80);
    return keep_text(printed, text);
}

static void long_text_is_cut_between_characters(void)
{
    Printed printed = {""}, greeting = {""};
    walk_world_t *world = new_walk(&printed);
    for (int i = 0; i < 4000; i++)
        keep_text(&greeting, "∇");
    CHECK(!walk_set_printer_cb(world, keep_whole_characters, &printed));
    CHECK(!walk_input_set_greeting(world, greeting.text) && !walk_create_strands(world) && walk_run(world, 0) == 3);
    keep_text(&greeting, "\n");
    CHECK(strcmp(printed.text, greeting.text) == 0);
    walk_shutdown(world);
}

static void the_hosts_locale_does_not_matter(void)
{
    Printed printed = {""};
    VizData same;
    write_file("flow.nrrd", "NRRD0004\ntype: float\ndimension: 3\nsizes: 2 1 1\nspacings: nan 0.75 1\n"
                            "encoding: ascii\n\n1.5 2.5\n");
    CHECK(setlocale(LC_ALL, "comma") && *localeconv()->decimal_point == ',');
    ports_world_t *world = new_ports(&printed);
    CHECK(!ports_input_set_by_name_flow(world, "flow.nrrd") && !ports_create_strands(world) && !ports_finish(world));
    CHECK(!ports_view_output_same(world, &same) && same.directions[0][0] == 0.75 && number(&same, 1) == 2.5F);
    CHECK(strstr(printed.text, " 0.5 ") && *localeconv()->decimal_point == ',');
    ports_release(&same);
    ports_shutdown(world);
}

static void the_hosts_traps_and_rounding_do_not_matter(void)
{
    Printed printed = {""};
    VizData scaled;
    CHECK(fesetround(FE_TOWARDZERO) == 0);
    int traps = feenableexcept(FE_OVERFLOW | FE_INVALID) < 0 ? 0 : FE_OVERFLOW | FE_INVALID;
    ports_world_t *world = new_ports(&printed);
    CHECK(!ports_input_set_gain(world, 3e38F) && !ports_create_strands(world) && !ports_finish(world));
    CHECK(!ports_view_output_scaled(world, &scaled) && isinf(number(&scaled, 5)));
    CHECK(fegetround() == FE_TOWARDZERO && fegetexcept() == traps);
    ports_release(&scaled);
    ports_shutdown(world);
}

int main(int argc, char **argv)
{
    const Case cases[] = {
        CASE(a_thousand_worlds_leak_nothing),
        CASE(a_world_does_not_grow_with_its_runs),
        CASE(calls_out_of_order_are_errors),
        CASE(bad_arguments_are_errors),
        CASE(a_failed_world_can_be_reset),
        CASE(every_type_of_input_is_set_and_read),
        CASE(top_level_outputs_follow_main),
        CASE(a_view_is_no_copy_and_never_changes),
        CASE(borrowed_memory_is_read_by_each_run),
        CASE(worlds_and_libraries_run_on_two_threads),
        CASE(another_thread_cancels_a_launch),
        CASE(a_callback_may_only_cancel_or_query),
        CASE(long_text_is_cut_between_characters),
        CASE(the_hosts_locale_does_not_matter),
        CASE(the_hosts_traps_and_rounding_do_not_matter),
    };
    return run_case(cases, COUNT_OF(cases), argc, argv);
}
