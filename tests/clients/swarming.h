/* One whole run of swarm.viz, for the clients that repeat it. */
#pragma once
#include "swarm.h"

#include "check.h"

static const float seeds[] = {0, 1, 2, 3, 4, 5, 6, 7};
static const VizData seed_data = {.data = seeds, .type = VIZ_FLOAT, .axis_count = 1, .sizes = {COUNT_OF(seeds)}};
static const char swarm_text[] = "bees 1: 29\nbees 2: 33.75\nlost 5\nbees 3: 29.75\nbees 4: 31\nbees 5: 31\n";

/* From setting the inputs on. It stops at the first error, and is then false; any result that it gets must be right. */
static inline bool run_swarm(swarm_world_t *world)
{
    Printed printed = {""};
    VizData positions = {0}, lengths = {0}, crowds = {0};
    bool ok = !swarm_set_printer_cb(world, keep_text, &printed) && !swarm_copy_input_seeds(world, &seed_data) &&
              !swarm_input_set_name(world, "bees") && !swarm_create_strands(world) && swarm_run(world, 0) == 5 &&
              !swarm_view_output_pos(world, &positions) && !swarm_view_output_crowds(world, &lengths, &crowds);
    if (ok) {
        CHECK(strcmp(printed.text, swarm_text) == 0);
        CHECK(positions.sizes[0] == 10 && ((const float *)positions.data)[9] == 2.5F);
        CHECK(lengths.components == 2 && lengths.sizes[0] == 10 && crowds.sizes[0] == 7 * 5 + 3 * 3);
    }
    swarm_release(&positions);
    swarm_release(&lengths);
    swarm_release(&crowds);
    return ok;
}
