/* Outputs, from columns in slot order to arrays in creation order. */
#include "strands/state.h"

/* The strands of an output. */
typedef struct {
    VizStrands *strands;
    const int32_t *slots; /* NULL if they are all the slots, in order */
    int64_t count;
} Chosen;

static VizArray *gather_values(Chosen chosen, const VizPort *port)
{
    VizArray *const *column = &chosen.strands->columns[port->first];
    if (!chosen.slots && port->width > 0 && (*column)->width == port->width && (*column)->length == chosen.count)
        return viz_array_retain(*column);
    VizArray *values = viz_padded_array(chosen.strands->world, port->stored, port->width, chosen.count);
    if (!values)
        return NULL;
    VizPass_gather gather = {.order = chosen.slots};
    for (size_t offset = 0, stride = viz_array_element_bytes(values); offset < stride;
         offset += viz_array_element_bytes(*column++))
        viz_add_move(chosen.strands->device, &gather, chosen.count,
                     (VizMove){(char *)viz_to_write(values) + offset, viz_to_read(*column),
                               viz_array_element_bytes(*column), stride});
    viz_end_gather(chosen.strands->device, &gather, chosen.count);
    return values;
}

static bool gather_sequences(Chosen chosen, const VizPort *port, VizStrandOutput *output)
{
    VizStrands *strands = chosen.strands;
    VizWorld *world = strands->world;
    if (!viz_strands_reserve(strands, &strands->order, VIZ_INT32, 1, chosen.count))
        return false;
    const VizSlice *homes = viz_to_read(strands->columns[port->first]);
    int32_t *lengths = viz_to_write(strands->order);
    int64_t tally[1] = {0};
    VIZ_RUN_TALLY(strands->device, measure_sequences, chosen.count, tally, .homes = homes, .slots = chosen.slots,
                  .lengths = lengths);
    viz_sum_in_place(strands->device, lengths, chosen.count);
    int64_t total = tally[0];
    size_t element_bytes = viz_column_value_bytes(&strands->type->columns[port->first]);
    if (total > INT32_MAX || !viz_device_has_room(strands->device, (double)total * (double)element_bytes))
        return viz_fail(world, "the output %s is too large: it has %.0f elements", port->name, (double)total);
    output->spans = viz_padded_array(world, VIZ_INT32, 2, chosen.count);
    output->values = viz_padded_array(world, port->stored, port->width, total);
    if (!output->spans || !output->values)
        return false;
    VIZ_RUN(strands->device, join_sequences, chosen.count, homes, chosen.slots, lengths, viz_to_write(output->spans),
            viz_to_write(output->values), element_bytes);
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
        chosen.slots = viz_to_read(members);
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
