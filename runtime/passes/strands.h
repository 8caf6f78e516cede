/* Passes over the strands' slots, births and sequences. */
#pragma once
#include "passes/pass.h"
#include "viz/columns.h"
#include "viz/slice_header.h"

#define VIZ_STRAND_PASSES(X) \
    X(census) X(mark_living) X(renumber) X(place_births) X(freeze) X(measure_sequences) X(join_sequences) X(move_kept)

/* Tallies the stable, and then the dead. */
typedef struct {
    const uint8_t *statuses;
} VizPass_census;

VIZ_PASS(census)
{
    int32_t stable = 0, dead = 0;
    VIZ_EACH (slot) {
        stable += pass->statuses[slot] == VIZ_STABLE;
        dead += pass->statuses[slot] == VIZ_DEAD;
    }
    viz_tally(stretch, 0, stable);
    viz_tally(stretch, 1, dead);
}

/* These close the gaps that the dead leave among the ranks. `living` is by rank, and is summed between them. */
typedef struct {
    const uint8_t *statuses;
    int32_t *ranks, *living;
} VizPass_mark_living, VizPass_renumber;

VIZ_PASS(mark_living)
{
    VIZ_EACH (slot)
        pass->living[pass->ranks[slot]] = pass->statuses[slot] != VIZ_DEAD;
}

VIZ_PASS(renumber)
{
    VIZ_EACH (slot)
        pass->ranks[slot] = pass->living[pass->ranks[slot]] - 1;
}

/* Copies one column's entry from each birth. */
typedef struct {
    char *entries; /* of the new slots */
    const char *births;
    size_t birth_bytes, offset, entry_bytes;
    const int32_t *births_up_to; /* by the rank of a parent */
} VizPass_place_births;

VIZ_PASS(place_births)
{
    VIZ_EACH (number) {
        const char *record = pass->births + (size_t)number * pass->birth_bytes;
        const VizBirth birth = *(const VizBirth *)record;
        size_t place = (size_t)(birth.parent_rank > 0 ? pass->births_up_to[birth.parent_rank - 1] : 0) +
                       (size_t)birth.elder_siblings;
        viz_copy_bytes(pass->entries + place * pass->entry_bytes, record + pass->offset, pass->entry_bytes);
    }
}

typedef struct {
    VizSlice *to;
    const VizSlice *from;
} VizPass_freeze;

VIZ_PASS(freeze)
{
    VIZ_EACH (slot) {
        VizSlice slice = pass->from[slot];
        slice.growable = 0;
        pass->to[slot] = slice;
    }
}

/* The first lists the lengths of some strands' sequences, and tallies them. Once they are summed, the second puts the
 * sequences end to end. */
typedef struct {
    const VizSlice *homes;
    const int32_t *slots; /* NULL for all */
    int32_t *lengths;
    int32_t *spans;
    char *values;
    size_t element_bytes;
} VizPass_measure_sequences, VizPass_join_sequences;

VIZ_PASS(measure_sequences)
{
    int64_t total = 0;
    VIZ_EACH (i)
        total += pass->lengths[i] = pass->homes[pass->slots ? pass->slots[i] : i].length;
    viz_tally(stretch, 0, total);
}

VIZ_PASS(join_sequences)
{
    VIZ_EACH (i) {
        VizSlice sequence = pass->homes[pass->slots ? pass->slots[i] : i];
        int32_t offset = pass->spans[2 * i] = pass->lengths[i] - sequence.length;
        pass->spans[2 * i + 1] = sequence.length;
        if (sequence.length > 0)
            viz_copy_bytes(pass->values + (size_t)offset * pass->element_bytes, sequence.data,
                           (size_t)sequence.length * pass->element_bytes);
    }
}

/* Tallies the bytes that a dynamic column owns and, if there is an arena, moves its sequences there. */
typedef struct {
    VizSlice *homes;
    size_t element_bytes;
    char *arena;
} VizPass_move_kept;

VIZ_PASS(move_kept)
{
    VIZ_EACH (slot) {
        VizSlice *home = &pass->homes[slot];
        if (!home->data)
            continue;
        const VizSliceHeader old = *viz_header_of(*home);
        int64_t offset = viz_atomic_add(stretch.tally, (int64_t)old.bytes);
        if (pass->arena) {
            VizSliceHeader *header = (VizSliceHeader *)(pass->arena + offset);
            header->bytes = old.bytes;
            *home = viz_slice_copy(header, old.capacity, *home, pass->element_bytes);
        }
    }
}
