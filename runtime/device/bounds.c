#include "device/bounds.h"
#include <float.h>
#include <math.h>

enum {
    BLOCK = 1 << VIZ_FINEST_BLOCK_BITS,
    CHUNK = 256,            /* blocks or samples of a row that are worked on at a time */
    LONGEST_SIDE = 1 << 22, /* a kernel finds its block through reals */
    MOST_BLOCKS = 1 << 28,
    ROWS_OF_A_TASK = 64
};

static const VizRange EMPTY = {-INFINITY, -INFINITY}, UNBOUNDED = {INFINITY, INFINITY};

static int32_t least(int32_t a, int32_t b)
{
    return a < b ? a : b;
}

static VizRange united(VizRange a, VizRange b)
{
    return (VizRange){a.negated_least > b.negated_least ? a.negated_least : b.negated_least,
                      a.greatest > b.greatest ? a.greatest : b.greatest};
}

static float rounded_up(double value)
{
    float near = (float)value;
    return near < value ? near + fabsf(near) * FLT_EPSILON + FLT_TRUE_MIN : near;
}

static VizRange range_of(double low, double high)
{
    return low > -VIZ_LARGEST_BOUND && high < VIZ_LARGEST_BOUND ? (VizRange){rounded_up(-low), rounded_up(high)}
                                                                : UNBOUNDED;
}

/* The ranges of the blocks along some rows, from sample `x` on. A NaN makes the greatest a NaN. */
typedef void RangeFinder(const char *const *rows, int row_count, int32_t x, int32_t count, VizRange *out);

#define GREATER(a, b) ((a) > (b) || (a) != (a) ? (a) : (b))
#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define OF_FOUR(PICK, Sample, a, b, c, d) \
    __extension__({ \
        Sample first_two = PICK(a, b), last_two = PICK(c, d); \
        PICK(first_two, last_two); \
    })
#define DEFINE_FINDER(name, Sample, target) \
    target static void name(const char *const *rows, int row_count, int32_t x, int32_t count, VizRange *out) \
    { \
        Sample low[CHUNK], high[CHUNK]; \
        for (int i = 0; i < count; i++) \
            low[i] = high[i] = ((const Sample *)rows[0])[x + i]; \
        for (int r = 0; r < row_count; r += BLOCK) { \
            const Sample *a = (const Sample *)rows[r] + x, *b = (const Sample *)rows[r + 1] + x; \
            const Sample *c = (const Sample *)rows[r + 2] + x, *d = (const Sample *)rows[r + 3] + x; \
            for (int i = 0; i < count; i++) { \
                Sample lower = OF_FOUR(LESSER, Sample, a[i], b[i], c[i], d[i]); \
                Sample higher = OF_FOUR(GREATER, Sample, a[i], b[i], c[i], d[i]); \
                low[i] = LESSER(low[i], lower); \
                high[i] = GREATER(high[i], higher); \
            } \
        } \
        for (; count % BLOCK; count++) \
            low[count] = low[count - 1], high[count] = high[count - 1]; \
        for (ptrdiff_t i = 0; i < count / BLOCK; i++) { \
            const Sample *l = low + BLOCK * i, *h = high + BLOCK * i; \
            Sample lower = OF_FOUR(LESSER, Sample, l[0], l[1], l[2], l[3]); \
            Sample higher = OF_FOUR(GREATER, Sample, h[0], h[1], h[2], h[3]); \
            out[i] = sizeof(Sample) < sizeof(float) ? (VizRange){-(float)lower, (float)higher} \
                                                    : range_of((double)lower, (double)higher); \
        } \
    }

#ifdef __x86_64__
#define WIDE __attribute__((target("avx2")))
#else
#define WIDE
#endif
#define DEFINE_FINDERS(tag, Sample) \
    DEFINE_FINDER(find_##Sample, Sample, ) DEFINE_FINDER(find_wide_##Sample, Sample, WIDE)
/* NOLINTNEXTLINE(misc-redundant-expression,bugprone-signed-char-misuse,clang-analyzer-core.Undefined*) */
VIZ_SAMPLE_TYPES(DEFINE_FINDERS)

#define LIST_FINDERS(tag, Sample) [tag] = {find_##Sample, find_wide_##Sample},
static RangeFinder *const finders[][2] = {VIZ_SAMPLE_TYPES(LIST_FINDERS)};

typedef struct {
    const int32_t *count;
    VizRange *ranges;
} Grid;

/* One grid from another or from the samples. Block i of `to` unites `span` of `from`, from stride * i on, along each
 * axis. */
typedef struct {
    const VizWindow *window;
    Grid from, to;
    int stride, span;
    VizRange beyond;   /* what the border rule can give that the nearest samples do not */
    RangeFinder *find; /* if it is from the samples */
} Step;

static int64_t block_count(const int32_t *count)
{
    return (int64_t)count[0] * count[1] * count[2];
}

static VizRange *row_of(Grid grid, int32_t y, int32_t z)
{
    return grid.ranges + ((int64_t)z * grid.count[1] + y) * grid.count[0];
}

static void find_row(const Step *step, int32_t y, int32_t z)
{
    const VizWindow *window = step->window;
    const char *rows[BLOCK * BLOCK];
    int row_count = window->dimension == 3 ? BLOCK * BLOCK : BLOCK;
    for (int r = 0; r < row_count; r++)
        rows[r] = window->origin + (least(y * BLOCK + r % BLOCK, window->size[1] - 1) * window->stride[1] +
                                    least(z * BLOCK + r / BLOCK, window->size[2] - 1) * window->stride[2]) *
                                       (int64_t)viz_sample_bytes(window->type);
    int64_t sample_bytes = (int64_t)viz_sample_bytes(window->type), ahead = BLOCK * window->stride[1];
    for (int32_t x = 0; x < window->size[0]; x += CHUNK) {
        int32_t count = least(CHUNK, window->size[0] - x);
        /* So many short streams defeat the CPU's own prefetching. */
        for (int r = 0; r < row_count; r++)
            for (int64_t byte = 0; byte < count * sample_bytes; byte += VIZ_CACHE_LINE)
                __builtin_prefetch((const char *)((uintptr_t)rows[r] + (uintptr_t)((ahead + x) * sample_bytes + byte)),
                                   0, 2);
        step->find(rows, row_count, x, count, row_of(step->to, y, z) + x / BLOCK);
    }
}

static bool touches_edge(const Step *step, int axis, int32_t index)
{
    return axis < step->window->dimension &&
           (index == 0 || step->stride * index + step->span >= step->from.count[axis]);
}

static void unite_into(VizRange *restrict totals, const VizRange *restrict ranges, int32_t count)
{
    for (int32_t i = 0; i < count; i++)
        totals[i] = united(totals[i], ranges[i]);
}

/* It reads no earlier row or block, so rows that are made in order may replace those that they are made from. */
static void unite_row(const Step *step, int32_t y, int32_t z)
{
    const int32_t *count = step->from.count;
    int stride = step->stride, span = step->span;
    VizRange *out = row_of(step->to, y, z);
    bool is_at_edge = touches_edge(step, 1, y) || touches_edge(step, 2, z);
    for (int32_t x = 0; x < step->to.count[0]; x += CHUNK) {
        VizRange column[2 * CHUNK + 1];
        int32_t made = least(CHUNK, step->to.count[0] - x), start = stride * x, length = stride * (made - 1) + span;
        for (int32_t i = 0; i < length; i++)
            column[i] = is_at_edge ? step->beyond : EMPTY;
        for (int32_t k = stride * z; k < least(stride * z + span, count[2]); k++)
            for (int32_t j = stride * y; j < least(stride * y + span, count[1]); j++)
                unite_into(column, row_of(step->from, j, k) + start, least(length, count[0] - start));
        for (int pass = 1; pass < span; pass++)
            for (int32_t i = 0; i < length - pass; i++)
                column[i] = united(column[i], column[i + 1]);
        for (int32_t i = 0; i < made; i++)
            out[x + i] = column[(ptrdiff_t)stride * i];
    }
    out[0] = united(out[0], step->beyond);
    for (int32_t x = step->to.count[0] - 1; x > 0 && touches_edge(step, 0, x); x--)
        out[x] = united(out[x], step->beyond);
}

static void make_rows(void *context, int64_t task, int thread)
{
    (void)thread;
    const Step *step = context;
    int64_t height = step->to.count[1], rows = height * step->to.count[2];
    for (int64_t row = task * ROWS_OF_A_TASK; row < rows && row < (task + 1) * ROWS_OF_A_TASK; row++)
        (step->find ? find_row : unite_row)(step, (int32_t)(row % height), (int32_t)(row / height));
}

static void take_step(VizDevice *device, Step step)
{
    int64_t tasks = ((int64_t)step.to.count[1] * step.to.count[2] + ROWS_OF_A_TASK - 1) / ROWS_OF_A_TASK;
    if (step.from.ranges != step.to.ranges)
        viz_parallel_for(device, VIZ_BY_RANGES, 0, tasks, make_rows, &step);
    for (int64_t task = 0; step.from.ranges == step.to.ranges && task < tasks; task++)
        make_rows(&step, task, 0);
}

static VizRange range_beyond(const VizWindow *window, Grid blocks)
{
    if (window->border == VIZ_PAD)
        return range_of(window->pad[0], window->pad[0]);
    VizRange whole = EMPTY;
    for (int64_t i = 0; window->border != VIZ_CLAMP && i < block_count(blocks.count); i++)
        whole = united(whole, blocks.ranges[i]);
    return whole;
}

static void fill(VizDevice *device, const VizWindow *window, const VizBounds *bounds)
{
    Grid finest = {bounds->count[0], bounds->ranges[0]};
    take_step(
        device,
        (Step){.window = window, .to = finest, .find = finders[window->type][device->instructions != VIZ_BASELINE]});
    take_step(device, (Step){window, finest, finest, 1, 2, range_beyond(window, finest), NULL});
    for (int level = 1; level < VIZ_BOUNDS_LEVELS; level++) {
        Grid finer = {bounds->count[level - 1], bounds->ranges[level - 1]};
        take_step(device, (Step){window, finer, {bounds->count[level], bounds->ranges[level]}, 2, 3, EMPTY, NULL});
    }
}

/* Without memory for them, a kernel just probes everywhere. */
static const VizBounds *build(VizDevice *device, VizBuffer *home, const VizWindow *window)
{
    VizBounds layout = {.run = device->world->run};
    int64_t total = 0;
    for (int level = 0; level < VIZ_BOUNDS_LEVELS; level++) {
        for (int axis = 0; axis < 3; axis++)
            layout.count[level][axis] = (window->size[axis] - 1) / (BLOCK << level) + 1;
        total += block_count(layout.count[level]);
    }
    size_t bytes = sizeof layout + sizeof(VizRange) * (size_t)total;
    viz_buffer_release(NULL, home);
    if (total > MOST_BLOCKS || !viz_device_has_room(device, (double)bytes) ||
        !viz_buffer_allocate(&device->world->pool, bytes, home))
        return NULL;
    VizBounds *bounds = (VizBounds *)home->start;
    *bounds = layout;
    bounds->ranges[0] = (VizRange *)(bounds + 1);
    for (int level = 1; level < VIZ_BOUNDS_LEVELS; level++)
        bounds->ranges[level] = bounds->ranges[level - 1] + block_count(layout.count[level - 1]);
    fill(device, window, bounds);
    return bounds;
}

/* Building takes about as long for a sample as a linear probe does for a twentieth of its work, and an element is taken
 * to cross the image once. */
static bool pays(const VizJob *job, const VizWindow *window, int support)
{
    double samples = 1, longest = 1;
    for (int axis = 0; axis < 3; axis++) {
        if (window->box.lo[axis] > 0 || window->box.hi[axis] < window->size[axis] || window->size[axis] > LONGEST_SIDE)
            return false;
        samples *= window->size[axis];
        longest = window->size[axis] > longest ? window->size[axis] : longest;
    }
    return (double)job->element_count * longest * (2 * support - 1) >= samples;
}

const VizBounds *viz_bounds_for(const VizJob *job, int number, const VizWindow *window)
{
    const uint8_t *supports = job->launch->kernel->bounded_supports;
    if (!supports || !supports[number])
        return NULL;
    VizImage *image = job->launch->images[number];
    const VizBounds *kept = (const VizBounds *)image->handle.buffer.start;
    /* A host program may change what it has lent between runs. */
    if (kept && (kept->run == job->device->world->run || image->samples->handle.buffer.kind != VIZ_BUFFER_BORROWED))
        return kept;
    return pays(job, window, supports[number]) ? build(job->device, &image->handle.buffer, window) : NULL;
}
