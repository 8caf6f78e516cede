/* The strands' storage: making it, moving it, lending it to host code, and freeing it. */
#include "device/slices.h"
#include "strands/state.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SLICE_WIDTH = sizeof(VizSlice) / sizeof(int64_t) };

static bool fail_too_many(VizWorld *world, double count)
{
    return viz_fail(world, "too many strands: %.0f of %s do not fit in memory", count, world->program->strand->name);
}

static VizArray *new_column(VizStrands *strands, const VizColumn *column, int64_t length)
{
    if (!column->is_dynamic)
        return viz_padded_array(strands->world, column->type, column->width, length);
    VizArray *array = viz_padded_array(strands->world, VIZ_INT64, SLICE_WIDTH, length);
    if (array)
        viz_fill(strands->device, viz_to_write(array), 0, length + VIZ_MAX_LANES, sizeof(VizSlice));
    return array;
}

/* Gives slots to the temporary columns, or to the others. */
static bool make_columns(VizStrands *strands, bool temporary)
{
    const VizStrandType *type = strands->type;
    double bytes = 0;
    for (int i = 0; i < type->column_count; i++)
        if (type->columns[i].is_temporary == temporary)
            bytes += (double)viz_column_entry_bytes(&type->columns[i]) * (double)strands->slot_count;
    if (!viz_device_has_room(strands->device, bytes))
        return fail_too_many(strands->world, (double)strands->slot_count);
    for (int i = 0; i < type->column_count; i++) {
        if (type->columns[i].is_temporary != temporary)
            continue;
        VizArray *column = new_column(strands, &type->columns[i], strands->slot_count);
        if (!column)
            return fail_too_many(strands->world, (double)strands->slot_count);
        viz_array_release(strands->columns[i]);
        strands->columns[i] = column;
    }
    return true;
}

bool viz_strands_use_temporaries(VizStrands *strands)
{
    strands->saves = strands->saves || make_columns(strands, true);
    return strands->saves;
}

bool viz_strands_fit_threads(VizStrands *strands)
{
    strands->device = viz_device(strands->world);
    if (!strands->device)
        return false;
    int count = strands->device->thread_count;
    if (count <= strands->log_count)
        return true;
    VizThreadLog *logs = aligned_alloc(alignof(VizThreadLog), (size_t)count * sizeof *logs);
    if (!logs)
        return viz_fail_memory(strands->world);
    for (int thread = 0; thread < count; thread++)
        logs[thread] = thread < strands->log_count ? strands->logs[thread] : (VizThreadLog){.least_reach = INFINITY};
    free(strands->logs);
    strands->logs = logs;
    strands->log_count = count;
    return true;
}

static bool set_shape(VizStrands *strands, int iterator_count, const int64_t *sizes)
{
    double count = 1;
    for (int i = 0; i < iterator_count; i++) {
        int64_t size = sizes[i] > 0 ? sizes[i] : 0;
        strands->sizes[iterator_count - 1 - i] = size;
        count = size == 0 ? 0 : count * (double)size;
    }
    if (count > INT32_MAX)
        return fail_too_many(strands->world, count);
    strands->axis_count = strands->type->is_grid ? iterator_count : 1;
    strands->slot_count = strands->active_count = (int64_t)count;
    return true;
}

bool viz_strands_create(VizWorld *world, int iterator_count, const int64_t *sizes)
{
    const VizStrandType *type = world->program->strand;
    VizStrands *strands = world->strands = calloc(1, sizeof *strands);
    if (!strands)
        return viz_fail_memory(world);
    strands->world = world;
    strands->type = type;
    strands->sizes = calloc((size_t)iterator_count + 1, sizeof *strands->sizes);
    strands->columns = calloc((size_t)type->column_count, sizeof(VizArray *));
    strands->spares = calloc((size_t)type->column_count + 1, sizeof(VizArray *));
    if (!strands->sizes || !strands->columns || !strands->spares)
        return viz_fail_memory(world);
    if (!viz_strands_fit_threads(strands) || !set_shape(strands, iterator_count, sizes))
        return false;
    strands->device->strands_read_neighbours = type->position_dimension > 0;
    for (int i = 0; i < type->column_count; i++)
        if (type->columns[i].is_temporary && !(strands->columns[i] = new_column(strands, &type->columns[i], 0)))
            return false;
    if (!make_columns(strands, false))
        return false;
    if (type->schedule == VIZ_INDEPENDENT)
        return true;
    strands->is_stored = true;
    return viz_strands_use_temporaries(strands) && viz_births_prepare(strands);
}

/* The arrays go with the world's other handles. */
void viz_strands_free(VizWorld *world)
{
    VizStrands *strands = world->strands;
    if (!strands)
        return;
    for (int i = 0; strands->columns && i < strands->type->column_count; i++) {
        const VizArray *column = strands->columns[i];
        if (column && strands->type->columns[i].is_dynamic && !viz_is_accelerated(world))
            for (int64_t slot = 0; slot < viz_least(column->length, strands->slot_count); slot++)
                viz_slice_free(&strands->device->budget, (VizSlice *)column->data + slot);
    }
    viz_births_free(strands);
    free(strands->grid);
    free(strands->logs);
    free(strands->spares);
    free(strands->columns);
    free(strands->sizes);
    free(strands);
    world->strands = NULL;
}

bool viz_strands_reserve(VizStrands *strands, VizArray **array, VizSampleType type, int width, int64_t length)
{
    if (!*array) {
        *array = viz_padded_array(strands->world, type, width, length);
        return *array != NULL;
    }
    return viz_padded_resize(*array, length);
}

/* The columns, and then the ranks, move together. */
static int moving_count(const VizStrands *strands)
{
    return strands->type->column_count + (strands->ranks != NULL);
}

static VizArray *moving_array(const VizStrands *strands, int number)
{
    return number < strands->type->column_count ? strands->columns[number] : strands->ranks;
}

/* Each handle stays where it is, since host code may hold it. */
static void swap_contents(VizArray *a, VizArray *b)
{
    VizArray old = *a;
    a->data = b->data;
    a->length = b->length;
    a->handle.buffer = b->handle.buffer;
    a->handle.remote = b->handle.remote;
    b->data = old.data;
    b->length = old.length;
    b->handle.buffer = old.handle.buffer;
    b->handle.remote = old.handle.remote;
}

static void publish_ranks(VizStrands *strands)
{
    strands->device->strand_ranks = viz_to_read(strands->ranks);
}

bool viz_strands_reorder(VizStrands *strands, const int32_t *order, int64_t count)
{
    VizPass_gather gather = {.order = order};
    for (int i = 0; i < moving_count(strands); i++) {
        VizArray *array = moving_array(strands, i);
        size_t bytes = viz_array_element_bytes(array);
        if (!viz_strands_reserve(strands, &strands->spares[i], array->type, array->width, count))
            return false;
        viz_add_move(strands->device, &gather, count,
                     (VizMove){viz_to_write(strands->spares[i]), viz_to_read(array), bytes, bytes});
    }
    viz_end_gather(strands->device, &gather, count);
    for (int i = 0; i < moving_count(strands); i++)
        swap_contents(moving_array(strands, i), strands->spares[i]);
    strands->slot_count = count;
    publish_ranks(strands);
    return true;
}

static void number_slots_from(VizStrands *strands, int64_t first)
{
    VIZ_RUN(strands->device, number, strands->slot_count - first, viz_to_write(strands->ranks), first);
    publish_ranks(strands);
}

bool viz_strands_track_ranks(VizStrands *strands)
{
    if (strands->ranks)
        return true;
    if (!viz_strands_reserve(strands, &strands->ranks, VIZ_INT32, 1, strands->slot_count))
        return false;
    number_slots_from(strands, 0);
    return true;
}

bool viz_strands_extend(VizStrands *strands, int64_t count)
{
    int64_t first = strands->slot_count;
    for (int i = 0; i < strands->type->column_count; i++) {
        VizArray *column = strands->columns[i];
        if (!viz_padded_resize(column, first + count))
            return false;
    }
    if (strands->ranks && !viz_padded_resize(strands->ranks, first + count))
        return false;
    /* Only now, since the new slots hold nothing that could be freed. */
    strands->slot_count += count;
    if (strands->ranks)
        number_slots_from(strands, first);
    return true;
}

VizArray *viz_strands_column(VizWorld *world, int column)
{
    return viz_array_retain(world->strands->columns[column]);
}

VizArray *viz_strands_frozen_column(VizWorld *world, int column)
{
    VizArray *live = world->strands->columns[column];
    VizArray *frozen = viz_padded_array(world, live->type, live->width, live->length);
    if (frozen)
        VIZ_RUN(world->device, freeze, live->length, viz_to_write(frozen), viz_to_read(live));
    return frozen;
}

VizArray *viz_strands_sequence(VizWorld *world, int column, int64_t slot)
{
    const VizColumn *description = &world->strands->type->columns[column];
    VizSlice slice;
    for (int i = 0; i < SLICE_WIDTH; i++) {
        VizScalar word = viz_array_get(world->strands->columns[column], slot, i);
        memcpy((char *)&slice + i * sizeof word, &word, sizeof word);
    }
    VizArray *copy = viz_array_new(world, description->type, description->width, slice.length);
    size_t bytes = (size_t)slice.length * viz_column_value_bytes(description);
    if (copy && viz_is_accelerated(world))
        viz_remote_copy(world, copy->data, slice.data, bytes, VIZ_DOWNLOAD);
    else if (copy && bytes > 0)
        memcpy(copy->data, slice.data, bytes);
    return copy;
}
