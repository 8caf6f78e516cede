/* Fails each allocation of a run in turn, and then each from there on. The linker's --wrap sends the static libraries'
 * calls here. */
#include "ports.h"
#include "swarming.h"

#include <errno.h>
#include <stdatomic.h>

static atomic_long allocations, first_to_fail, last_to_fail;

static bool must_fail(void)
{
    long number = ++allocations;
    bool fails = number >= first_to_fail && number <= last_to_fail;
    if (fails)
        errno = ENOMEM;
    return fails;
}

#define WRAP(name, parameters, arguments) \
    void *__real_##name parameters; \
    void *__wrap_##name parameters \
    { \
        return must_fail() ? NULL : __real_##name arguments; \
    }

WRAP(malloc, (size_t bytes), (bytes))
WRAP(calloc, (size_t count, size_t bytes), (count, bytes))
WRAP(realloc, (void *old, size_t bytes), (old, bytes))
WRAP(reallocarray, (void *old, size_t count, size_t bytes), (old, count, bytes))
WRAP(aligned_alloc, (size_t alignment, size_t bytes), (alignment, bytes))
WRAP(strdup, (const char *text), (text))

/* Each of these is true if no allocation failed. Afterwards, with memory to spare, the world must work. */

static bool stop_failing(void)
{
    bool none_failed = allocations < first_to_fail;
    last_to_fail = 0;
    return none_failed;
}

static bool try_swarm(void)
{
    swarm_world_t *world = swarm_new_world();
    bool ok = world && !swarm_init_world(world) && run_swarm(world), none_failed = stop_failing();
    CHECK(ok || !none_failed);
    if (world && !ok)
        CHECK(mentions(swarm_get_errors(world), "memory") && !swarm_reset(world) && run_swarm(world));
    swarm_shutdown(world);
    return none_failed;
}

static bool run_ports(ports_world_t *world)
{
    static float cells[2][8];
    VizData flow = {.data = cells, .type = VIZ_FLOAT, .components = 2, .axis_count = 2, .sizes = {3, 2}};
    flow.strides[1] = sizeof cells[0];
    VizData numbers = seed_data, same = {0};
    numbers.strides[0] = 2 * sizeof *seeds;
    numbers.sizes[0] /= 2;
    Printed printed = {""};
    Nrrd *nrrd = nrrdNew();
    bool ok = !ports_set_printer_cb(world, keep_text, &printed) && !ports_reset(world) &&
              !ports_borrow_input_flow(world, &flow) && !ports_borrow_input_numbers(world, &numbers) &&
              !ports_input_set_by_name_marks(world, "marks.nrrd") && !ports_create_strands(world) &&
              !ports_finish(world) && !ports_view_output_same(world, &same) && !ports_output_get_longer(world, nrrd) &&
              !ports_reset(world) && !ports_input_set_numbers(world, nrrd);
    CHECK(!ok || (strstr(printed.text, "{0,2,4,6} {false,true}\n") && nrrd->axis[0].size == 5));
    ports_release(&same);
    nrrdNuke(nrrd);
    return ok;
}

static bool try_ports(void)
{
    ports_world_t *world = ports_new_world();
    bool ok = world && !ports_init_world(world) && run_ports(world), none_failed = stop_failing();
    CHECK(ok || !none_failed);
    if (world && !ok)
        CHECK(mentions(ports_get_errors(world), "memory") && run_ports(world));
    ports_shutdown(world);
    return none_failed;
}

static void fail_each_allocation(bool (*attempt)(void))
{
    for (long span = 0; span <= INT32_MAX; span += INT32_MAX) {
        first_to_fail = 0;
        do {
            allocations = 0;
            last_to_fail = ++first_to_fail + span;
        } while (!attempt());
        CHECK(first_to_fail > 30);
    }
}

static void strands_survive_each_failed_allocation(void)
{
    fail_each_allocation(try_swarm);
}

static void main_survives_each_failed_allocation(void)
{
    FILE *file = fopen("marks.nrrd", "w");
    CHECK(file && fputs("NRRD0004\ntype: int\ndimension: 1\nsizes: 2\nencoding: ascii\n\n0 5\n", file) >= 0);
    CHECK(fclose(file) == 0);
    fail_each_allocation(try_ports);
}

static void errors_wait_for_memory(void)
{
    swarm_world_t *world = swarm_new_world();
    first_to_fail = 1;
    last_to_fail = INT32_MAX;
    CHECK(swarm_create_strands(world) && !swarm_get_errors(world));
    stop_failing();
    CHECK(mentions(swarm_get_errors(world), "init_world"));
    swarm_shutdown(world);
}

int main(int argc, char **argv)
{
    const Case cases[] = {
        CASE(strands_survive_each_failed_allocation),
        CASE(main_survives_each_failed_allocation),
        CASE(errors_wait_for_memory),
    };
    return run_case(cases, COUNT_OF(cases), argc, argv);
}
