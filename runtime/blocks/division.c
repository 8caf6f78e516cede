#include "blocks/division.h"
#include "blocks/chain.h"
#include "blocks/ranks.h"
#include "blocks/writes.h"
#include <stdlib.h>

enum { STRETCHES_OF_A_RANK = 32, LAYERS_FOR_WHOLE_ONES = 32, UNEVEN_COST = 1000 };
/* A launch's operations, and its bytes, below which every rank is better off doing it all. */
static const double LEAST_OPERATIONS = 1 << 20, LEAST_BYTES = 1 << 19;
static const double OPERATIONS_PER_BYTE_SENT = 2, READS_PER_SCATTERED_BYTE = 4;

static double bytes_of(const VizArray *array)
{
    return (double)viz_span_bytes(array, viz_whole_span(array));
}

/* Of the arrays that the kernel treats in one way. */
static double bytes_accessed(const VizLaunch *launch, VizAccess access)
{
    double bytes = 0;
    for (int i = 0; i < launch->kernel->array_count; i++)
        bytes += launch->kernel->accesses[i] == access ? bytes_of(launch->arrays[i]) : 0;
    for (int i = 0; access == VIZ_READS && i < launch->kernel->image_count; i++)
        bytes += bytes_of(launch->images[i]->samples);
    return bytes;
}

static bool has_access(const VizKernelInfo *kernel, VizAccess access)
{
    for (int i = 0; i < kernel->array_count; i++)
        if (kernel->accesses[i] == access)
            return true;
    return false;
}

static bool has_partial_input(const VizLaunch *launch)
{
    for (int input = 0; input < viz_input_count(launch); input++)
        if (viz_is_partial(viz_input_array(launch, input)))
            return true;
    return false;
}

/* An accelerator shares only results and fixed state. Strands in step would send their whole sequences each time. */
static bool can_divide(const VizWork *work)
{
    const VizKernelInfo *kernel = work->launch.kernel;
    bool keeps = has_access(kernel, VIZ_KEEPS);
    if (!kernel->run && (keeps || has_access(kernel, VIZ_APPENDS) || has_access(kernel, VIZ_SCATTERS)))
        return false;
    return viz_rank_count(work->world) > 1 && work->launch.blocks != 1 &&
           !(keeps && work->world->program->strand->schedule == VIZ_LOCKSTEP);
}

/* Writes to any place are found by comparing the whole array. Tasks that fill a new one mostly do so in order. */
static bool is_worth_watching(const VizLaunch *launch)
{
    const VizKernelInfo *kernel = launch->kernel;
    double written = bytes_accessed(launch, VIZ_SCATTERS);
    if (bytes_accessed(launch, VIZ_READS) >= LEAST_BYTES + READS_PER_SCATTERED_BYTE * written)
        return true;
    bool fills = kernel->over_tasks && written >= LEAST_BYTES;
    for (int i = 0; fills && i < kernel->array_count; i++)
        fills = kernel->accesses[i] != VIZ_SCATTERS || (launch->arrays[i]->data && viz_is_all_zero(launch->arrays[i]));
    return fills;
}

bool viz_is_worth_dividing(const VizWork *work)
{
    const VizLaunch *launch = &work->launch;
    const VizKernelInfo *kernel = launch->kernel;
    if (!can_divide(work))
        return false;
    if (launch->blocks > 0 || work->world->block_count > 1)
        return true;
    if (has_access(kernel, VIZ_SCATTERS))
        return work->length > 1 && is_worth_watching(launch);
    double operations = (double)work->length / kernel->lanes * kernel->cost;
    return has_partial_input(launch) ||
           operations >= LEAST_OPERATIONS + OPERATIONS_PER_BYTE_SENT * bytes_accessed(launch, VIZ_WRITES_OWN) ||
           (double)work->length * (double)viz_result_bytes(kernel) + bytes_accessed(launch, VIZ_APPENDS) >= LEAST_BYTES;
}

bool viz_is_worth_dealing(const VizWork *work)
{
    const VizLaunch *launch = &work->launch;
    const VizKernelInfo *kernel = launch->kernel;
    for (int i = 0; i < kernel->image_count; i++)
        if (launch->footprints[i].is_bounded)
            return false;
    return launch->blocks == 0 && launch->output_halo == 0 && !has_partial_input(launch) &&
           !has_access(kernel, VIZ_APPENDS) && !has_access(kernel, VIZ_SCATTERS) &&
           (kernel->over_strands || (kernel->cost >= UNEVEN_COST && launch->extent[2] == 1));
}

bool viz_has_ample_layers(int64_t layers, int rank_count)
{
    return layers >= (int64_t)LAYERS_FOR_WHOLE_ONES * rank_count;
}

/* Whole layers make the smallest halos, if there are enough of them to share evenly. */
int64_t viz_slab_cut(const VizWork *work, int rank, int count)
{
    const VizLaunch *launch = &work->launch;
    int64_t layer = viz_layer_length(launch), layers = work->length / layer;
    int64_t blocks = viz_least(launch->layer_blocks, layers), element;
    if (blocks >= count)
        element = layers * (blocks * rank / count) / blocks * layer;
    else if (layers % count == 0 || viz_has_ample_layers(layers, count) || launch->output_halo > 0)
        element = layers * rank / count * layer;
    else
        element = work->length / count * rank + work->length % count * rank / count;
    return viz_cut_after(work, element);
}

bool viz_divide_work(const VizWork *work, bool deals, VizDivision *division)
{
    int count = viz_rank_count(work->world) * (deals ? STRETCHES_OF_A_RANK : 1);
    if (!viz_new_division(work->world, count, division))
        return false;
    for (int i = 0; i <= count; i++)
        division->cuts[i] = viz_slab_cut(work, i, count);
    return true;
}
