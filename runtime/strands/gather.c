/* Outputs, from columns in slot order to arrays in creation order. */
#include "strands/state.h"

#include <string.h>

/* The strands of an output. */
typedef struct {
    VizStrands *strands;
    const int32_t *slots; /* NULL if they are all the slots, in order */
    int64_t count;
} Chosen;

typedef struct {
    const int32_t *slots;
    VizArray *const *columns;
    VizArray *values;
} Interleaving;

static void interleave_chunk(void *context, VizChunk chunk)
{
    const Interleaving *work = context;
    size_t stride = viz_array_element_bytes(work->values);
    size_t offset = 0;
    for (VizArray *const *column = work->columns; offset < stride; column++) {
        size_t bytes = viz_array_element_bytes(*column);
        viz_gather_chunk((VizGather){(char *)work->values->data + offset, (*column)->data, work->slots, bytes, stride},
                         chunk);
        offset += bytes;
    }
}

static VizArray *gather_values(Chosen chosen, const VizPort *port)
{
    VizArray *const *column = &chosen.strands->columns[port->first];
    if (!chosen.slots && port->width > 0 && (*column)->width == port->width && (*column)->length == chosen.count)
        return viz_array_retain(*column);
    VizArray *values = viz_padded_array(chosen.strands->world, port->stored, port->width, chosen.count);
    if (values)
        viz_parallel_chunks(chosen.strands->device, chosen.count, interleave_chunk,
                            &(Interleaving){chosen.slots, column, values});
    return values;
}

typedef struct {
    const int32_t *slots;
    const VizSlice *homes;
    int32_t *offsets;
    VizStrandOutput *output;
} Sequences;

static VizSlice sequence_at(const Sequences *sequences, int64_t i)
{
    return sequences->homes[sequences->slots ? sequences->slots[i] : i];
}

static void measure_chunk(void *context, VizChunk chunk)
{
    const Sequences *sequences = context;
    for (int64_t i = chunk.begin; i < chunk.end; i++)
        sequences->offsets[i] = sequence_at(sequences, i).length;
}

static void copy_chunk(void *context, VizChunk chunk)
{
    const Sequences *sequences = context;
    int32_t(*spans)[2] = sequences->output->spans->data;
    char *values = sequences->output->values->data;
    size_t bytes = viz_array_element_bytes(sequences->output->values);
    for (int64_t i = chunk.begin; i < chunk.end; i++) {
        VizSlice sequence = sequence_at(sequences, i);
        spans[i][0] = sequences->offsets[i];
        spans[i][1] = sequence.length;
        if (sequence.length > 0)
            memcpy(values + (size_t)sequences->offsets[i] * bytes, sequence.data, (size_t)sequence.length * bytes);
    }
}

static bool gather_sequences(Chosen chosen, const VizPort *port, VizStrandOutput *output)
{
    VizStrands *strands = chosen.strands;
    VizWorld *world = strands->world;
    if (!viz_strands_reserve(strands, &strands->order, VIZ_INT32, 1, chosen.count))
        return false;
    Sequences sequences = {chosen.slots, strands->columns[port->first]->data, strands->order->data, output};
    viz_parallel_chunks(strands->device, chosen.count, measure_chunk, &sequences);
    int64_t total = viz_parallel_scan(strands->device, sequences.offsets, chosen.count);
    double bytes = (double)total * (double)viz_column_value_bytes(&strands->type->columns[port->first]);
    if (total > INT32_MAX || !viz_world_has_room(world, bytes))
        return viz_fail(world, "the output %s is too large: it has %.0f elements", port->name, (double)total);
    output->spans = viz_padded_array(world, VIZ_INT32, 2, chosen.count);
    output->values = viz_padded_array(world, port->stored, port->width, total);
    if (!output->spans || !output->values)
        return false;
    viz_parallel_chunks(strands->device, chosen.count, copy_chunk, &sequences);
    return true;
}

bool viz_strands_gather(VizWorld *world, const VizPort *port, bool snapshot, VizStrandOutput *output)
{
    VizStrands *strands = world->strands;
    *output = (VizStrandOutput){0};
    if (!strands)
        return viz_fail(world, "the strands have not been created");
    VizStrandSet set = snapshot || strands->type->is_grid ? VIZ_SET_ALL : VIZ_SET_STABLE;
    if (!viz_strands_fit_threads(strands) || (set == VIZ_SET_ALL && !viz_strands_store(strands)))
        return false;

    Chosen chosen = {.strands = strands, .count = viz_strands_count(world, set)};
    VizArray *members = NULL;
    if (strands->ranks || chosen.count != strands->slot_count) {
        members = viz_strands_members(world, set);
        if (!members)
            return false;
        chosen.slots = members->data;
    }
    if (!strands->type->is_grid)
        strands->sizes[0] = chosen.count;
    output->strand_count = chosen.count;
    output->axis_count = strands->axis_count;
    output->sizes = strands->sizes;

    bool is_gathered = false;
    if (port->kind == VIZ_SEQUENCE) {
        is_gathered = gather_sequences(chosen, port, output);
    } else {
        output->values = gather_values(chosen, port);
        is_gathered = output->values != NULL;
    }
    viz_array_release(members);
    return is_gathered;
}
