/* Arrays on a device, from C. The program's own outputs serve as the host's device memory, so it needs no CUDA call. */
#include "relay.h"
#include "check.h"

static const float still[2] = {0};

static relay_world_t *new_world(void)
{
    VizData flow = {.data = still, .type = VIZ_FLOAT, .components = 2, .axis_count = 2, .sizes = {1, 1}};
    relay_world_t *world = relay_new_world();
    CHECK(!relay_init_world(world) && !relay_copy_input_flow(world, &flow) && !relay_view_on_device(world, true));
    return world;
}

static void run(relay_world_t *world)
{
    CHECK(!relay_reset(world) && !relay_create_strands(world));
    relay_run(world, 0);
    CHECK(!relay_any_errors(world));
}

/* The ints from 0 on, in a view that has outlived its world. */
static VizData ramp(int length)
{
    relay_world_t *world = new_world();
    VizData view;
    CHECK(!relay_input_set_ramp_length(world, length));
    run(world);
    CHECK(!relay_view_output_ramp(world, &view) && view.is_on_device && view.sizes[0] == length);
    relay_shutdown(world);
    return view;
}

static bool holds(const VizData *view, const int32_t *expected, int count)
{
    int32_t numbers[16];
    return view->sizes[0] * view->components == count && !relay_download(view, numbers) &&
           memcmp(numbers, expected, sizeof *numbers * (size_t)count) == 0;
}

static void a_view_is_the_next_input(void)
{
    VizData numbers = ramp(4), edited, again, total;
    relay_world_t *world = new_world();
    CHECK(!relay_borrow_input_counts(world, &numbers) && !relay_borrow_input_xs(world, &numbers));
    run(world);
    CHECK(!relay_view_output_edited(world, &edited) && !relay_view_output_edited(world, &again));
    CHECK(edited.is_on_device && again.data == edited.data);
    CHECK(!relay_view_on_device(world, false) && !relay_view_output_total(world, &total));
    run(world);
    relay_shutdown(world);
    CHECK(!total.is_on_device && *(const float *)total.data == 6);
    CHECK(holds(&edited, (int32_t[]){-1, 1, 2, 3}, 4) && holds(&numbers, (int32_t[]){0, 1, 2, 3}, 4));
    relay_release(&numbers);
    relay_release(&edited);
    relay_release(&again);
    relay_release(&total);
}

static void a_copy_needs_its_source_no_longer(void)
{
    VizData numbers = ramp(6), odd = numbers, words;
    odd.data = (const int32_t *)numbers.data + 3;
    odd.sizes[0] = 2;
    odd.strides[0] = -2 * (int64_t)sizeof(int32_t);
    relay_world_t *world = new_world();
    CHECK(!relay_copy_input_words(world, &odd));
    relay_release(&numbers);
    for (int round = 0; round < 2; round++) {
        run(world);
        CHECK(!relay_view_output_same_words(world, &words) && words.is_on_device);
        CHECK(holds(&words, (int32_t[]){3, 1}, 2));
        relay_release(&words);
    }
    relay_shutdown(world);
}

static void bad_arrays_are_refused(void)
{
    VizData numbers = ramp(4), on_host = numbers, elsewhere = numbers, askew = numbers, absent = numbers;
    on_host.data = still;
    elsewhere.device += 1;
    askew.data = (const char *)numbers.data + 1;
    absent.data = NULL;
    relay_world_t *world = new_world();
    CHECK(relay_borrow_input_xs(world, &on_host) && mentions(relay_get_errors(world), "the array is not in"));
    CHECK(relay_copy_input_xs(world, &elsewhere) && mentions(relay_get_errors(world), "but the program runs on"));
    CHECK(relay_borrow_input_xs(world, &askew) && mentions(relay_get_errors(world), "aligned"));
    CHECK(relay_borrow_input_xs(world, &absent) && mentions(relay_get_errors(world), "null pointer"));
    run(world);
    relay_shutdown(world);
    CHECK(relay_download(&numbers, NULL));
    relay_release(&numbers);
    CHECK(strstr(relay_download(&numbers, (int32_t[4]){0}), "not a view"));
}

int main(int argc, char **argv)
{
    const Case cases[] = {
        CASE(a_view_is_the_next_input),
        CASE(a_copy_needs_its_source_no_longer),
        CASE(bad_arrays_are_refused),
    };
    return run_case(cases, COUNT_OF(cases), argc, argv);
}
