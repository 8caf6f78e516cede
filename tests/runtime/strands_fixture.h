/* Hand-written strands, one to a packet. */
#pragma once
#include "launch_fixture.h"
#include "strands/strands.h"

enum { MOST_COLUMNS = 8 };

typedef struct Step Step;
typedef void Method(const Step *step, VizWorker *worker, int32_t slot);

struct Step {
    Method *method;
    const void *context;
    int64_t budget;
    bool resumes, saves;
    void *columns[MOST_COLUMNS];
};

static inline void call_method(const VizArguments *arguments, const VizBox *box, VizWorker *worker, VizScalar *partials)
{
    (void)partials;
    const Step *step = arguments->scalars;
    for (int32_t slot = box->lo[0]; slot < box->hi[0]; slot++) {
        viz_begin_packet(worker);
        step->method(step, worker, slot);
    }
}

/* Runs a method for every slot, whatever its status. */
static inline bool run_method(VizWorld *world, Method *method, const void *context)
{
    static const VizKernelInfo kernel = {
        .run = call_method, .lanes = 1, .cost = HEAVY, .over_strands = true, .prints = true};
    Step step = {.method = method,
                 .context = context,
                 .budget = viz_strands_fact(world, VIZ_STRAND_BUDGET),
                 .resumes = viz_strands_fact(world, VIZ_STRAND_RESUMES),
                 .saves = viz_strands_fact(world, VIZ_STRAND_SAVES)};
    for (int i = 0; i < world->program->strand->column_count; i++) {
        VizArray *column = viz_strands_column(world, i);
        step.columns[i] = column->data;
        viz_array_release(column);
    }
    VizLaunch launch = {&kernel, {viz_strands_fact(world, VIZ_STRAND_SLOTS), 1, 1}, .scalars = &step};
    return viz_launch(world, &launch, NULL);
}

static inline uint8_t *status_of(const Step *step, int32_t slot)
{
    return (uint8_t *)step->columns[0] + slot;
}

static inline int32_t *integer_of(const Step *step, int column, int32_t slot)
{
    return (int32_t *)step->columns[column] + slot;
}

static inline VizStrandOutput gather_integers(VizWorld *world, VizPortKind kind, int first, int width, bool snapshot)
{
    VizPort port = {.name = "out", .kind = kind, .stored = VIZ_INT32, .width = width, .first = first};
    VizStrandOutput output;
    assert_true(viz_strands_gather(world, &port, snapshot, &output));
    return output;
}
