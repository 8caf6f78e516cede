#include "blocks/ranks.h"
#include "blocks/exchange.h"
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const double SECONDS_BETWEEN_LISTENS = 50e-6;

bool viz_ranks_open(VizWorld *world, const void *communicator)
{
    const VizNetwork *network = world->program->network;
    if (!network)
        return true;
    viz_ranks_close(world);
    VizRanks opened = {.network = network, .fault_rank = -1};
    const char *problem = network->open(&opened.link, communicator, &opened.self);
    if (problem)
        return viz_fail(world, "%s", problem);
    world->ranks = malloc(sizeof opened + (size_t)opened.self.count * sizeof *opened.notes);
    if (!world->ranks) {
        network->close(opened.link);
        return viz_fail_memory(world);
    }
    opened.notes = (VizNote *)(world->ranks + 1);
    *world->ranks = opened;
    return true;
}

void viz_ranks_close(VizWorld *world)
{
    if (world->ranks)
        world->ranks->network->close(world->ranks->link);
    free(world->ranks);
    world->ranks = NULL;
}

void viz_ranks_reset(VizWorld *world)
{
    VizRanks *ranks = world->ranks;
    if (ranks)
        *ranks = (VizRanks){ranks->network, ranks->link, ranks->self, ranks->notes, .fault_rank = -1};
}

/* A failure that only some ranks have, and that names no element, says where it happened. */
static bool share_failure(VizWorld *world, int failures)
{
    VizRanks *ranks = world->ranks;
    int first = -1;
    for (int rank = 0; rank < ranks->self.count; rank++)
        if (ranks->notes[rank].state == VIZ_FAILED &&
            (first < 0 || ranks->notes[rank].number < ranks->notes[first].number))
            first = rank;
    char message[VIZ_ERROR_BYTES];
    snprintf(message, sizeof message, "%s", viz_world_error(world));
    ranks->network->broadcast(ranks->link, message, sizeof message, first);
    ranks->network->end_alarms(ranks->link, failures - (ranks->notes[ranks->self.rank].state == VIZ_FAILED));
    ranks->has_failed = true;
    world->breakage[0] = 0;
    if (first > 0 && ranks->notes[first].number < 0)
        return viz_break(world, "on rank %d: %s", first, message);
    return viz_break(world, "%s", message);
}

bool viz_meet(VizWorld *world, VizNote note)
{
    VizRanks *ranks = world->ranks;
    if (ranks->has_failed)
        return false;
    if (note.state == VIZ_FAILED || viz_is_broken(world)) {
        note = (VizNote){.state = VIZ_FAILED, .number = ranks->fault_rank};
        ranks->network->raise_alarm(ranks->link, note.number);
    }
    ranks->network->gather(ranks->link, &note, ranks->notes, sizeof note);
    int failures = 0;
    for (int rank = 0; rank < ranks->self.count; rank++)
        failures += ranks->notes[rank].state == VIZ_FAILED;
    if (failures > 0)
        return share_failure(world, failures);
    viz_serve_notes(world);
    return true;
}

void viz_await_transfers(VizWorld *world)
{
    if (world->ranks)
        world->ranks->network->wait(world->ranks->link);
}

bool viz_agree(VizWorld *world, int64_t number)
{
    for (int arrived = 0; viz_rank_count(world) > 1 && arrived < world->ranks->self.count;) {
        bool ok = viz_meet(world, (VizNote){.state = VIZ_ARRIVED, .number = number});
        viz_await_transfers(world);
        if (!ok)
            return false;
        for (int rank = arrived = 0; rank < world->ranks->self.count; rank++)
            arrived += world->ranks->notes[rank].state == VIZ_ARRIVED;
    }
    return true;
}

bool viz_agree_on_least(VizWorld *world, int64_t *number)
{
    if (!viz_agree(world, *number))
        return false;
    for (int rank = 0; viz_rank_count(world) > 1 && rank < viz_rank_count(world); rank++)
        *number = viz_least(*number, world->ranks->notes[rank].number);
    return true;
}

bool viz_vote(VizWorld *world, bool *vote)
{
    int64_t abstains = !*vote;
    bool ok = viz_agree_on_least(world, &abstains);
    *vote = !abstains;
    return ok;
}

bool viz_agree_on_threads(VizWorld *world)
{
    if (viz_rank_count(world) == 1)
        return true;
    int64_t least = viz_threads(world);
    if (!viz_agree_on_least(world, &least))
        return false;
    world->ranks->least_threads = (int)least;
    return true;
}

bool viz_pool_words(VizWorld *world, void *words, size_t count, size_t word_bytes)
{
    if (!viz_agree(world, 0))
        return false;
    if (viz_rank_count(world) > 1)
        world->ranks->network->take_greatest(world->ranks->link, words, count, word_bytes);
    return true;
}

bool viz_broadcast(VizWorld *world, void *data, size_t bytes, int from)
{
    if (!viz_agree(world, 0))
        return false;
    if (viz_rank_count(world) > 1)
        world->ranks->network->broadcast(world->ranks->link, data, bytes, from);
    return true;
}

bool viz_conclude(VizWorld *world, bool succeeded)
{
    if (!world->ranks || world->ranks->self.count == 1)
        return succeeded;
    world->ranks->is_apart = false;
    viz_await_transfers(world);
    return succeeded ? viz_agree(world, 0) : viz_meet(world, (VizNote){.state = VIZ_FAILED});
}

int64_t viz_listen(VizWorld *world)
{
    VizRanks *ranks = world->ranks;
    double now = omp_get_wtime();
    if (ranks->self.count == 1 || now < ranks->next_listen)
        return VIZ_NO_RANK;
    ranks->next_listen = now + SECONDS_BETWEEN_LISTENS;
    return ranks->network->listen(ranks->link);
}
