#include "device/bounds.h"
#include <math.h>
#include <string.h>

enum {
    BLOCK = 1 << VIZ_FINEST_BLOCK_BITS,
    CHUNK = 256,            /* blocks or samples of a row that are worked on at a time */
    LONGEST_SIDE = 1 << 22, /* a kernel finds its block through reals */
    MOST_BLOCKS = 1 << 28,
    ROWS_OF_A_TASK = 64
};

/* No weighted sum of samples below this can overflow. */
static const double LARGEST_SAFE = 1e36;
static const VizRange EMPTY = {-INFINITY, -INFINITY}, UNBOUNDED = {INFINITY, INFINITY};

static int32_t least(int32_t a, int32_t b)
{
    return a < b ? a : b;
}

static int32_t most(int32_t a, int32_t b)
{
    return a > b ? a : b;
}

static VizRange united(VizRange a, VizRange b)
{
    return (VizRange){a.negated_least > b.negated_least ? a.negated_least : b.negated_least,
                      a.greatest > b.greatest ? a.greatest : b.greatest};
}

static float rounded_up(double value)
{
    float near = (float)value;
    return near < value ? nextafterf(near, INFINITY) : near;
}

static VizRange range_of(double low, double high)
{
    return low > -LARGEST_SAFE && high < LARGEST_SAFE ? (VizRange){rounded_up(-low), rounded_up(high)} : UNBOUNDED;
}

/* The ranges of the blocks along some rows, from sample `x` on. A NaN makes the greatest a NaN. */
typedef void RangeFinder(const char *const *rows, int row_count, int32_t x, int32_t count, VizRange *out);

#define GREATER(a, b) ((a) > (b) || (a) != (a) ? (a) : (b))
#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define DEFINE_FINDER(tag, Sample) \
    static void find_##Sample(const char *const *rows, int row_count, int32_t x, int32_t count, VizRange *out) \
    { \
        Sample low[CHUNK], high[CHUNK]; \
        memcpy(low, (const Sample *)rows[0] + x, sizeof(Sample) * (size_t)count); \
        memcpy(high, low, sizeof(Sample) * (size_t)count); \
        for (int r = 0; r < row_count; r += BLOCK) { \
            const Sample *a = (const Sample *)rows[r] + x, *b = (const Sample *)rows[r + 1] + x; \
            const Sample *c = (const Sample *)rows[r + 2] + x, *d = (const Sample *)rows[r + 3] + x; \
            for (int i = 0; i < count; i++) { \
                Sample low_ab = LESSER(a[i], b[i]), low_cd = LESSER(c[i], d[i]), lower = LESSER(low_ab, low_cd); \
                Sample high_ab = GREATER(a[i], b[i]), high_cd = GREATER(c[i], d[i]); \
                Sample higher = GREATER(high_ab, high_cd); \
                low[i] = LESSER(low[i], lower); \
                high[i] = GREATER(high[i], higher); \
            } \
        } \
        for (int i = count; i % BLOCK; i++) \
            low[i] = low[i - 1], high[i] = high[i - 1]; \
        for (int i = 0; i < count; i += BLOCK) { \
            Sample lower = low[i], higher = high[i]; \
            for (int k = 1; k < BLOCK; k++) { \
                lower = LESSER(low[i + k], lower); \
                higher = GREATER(high[i + k], higher); \
            } \
            out[i / BLOCK] = sizeof(Sample) < sizeof(float) ? (VizRange){-(float)lower, (float)higher} \
                                                            : range_of((double)lower, (double)higher); \
        } \
    }

/* NOLINTNEXTLINE(misc-redundant-expression,bugprone-signed-char-misuse,bugprone-macro-parentheses) */
VIZ_SAMPLE_TYPES(DEFINE_FINDER)

#define LIST_FINDER(tag, Sample) [tag] = find_##Sample,
static RangeFinder *const finders[] = {VIZ_SAMPLE_TYPES(LIST_FINDER)};

typedef struct {
    const int32_t *count;
    VizRange *ranges;
} Grid;

/* One grid from another or from the samples. Block i of `to` unites those of `from` from stride * i + first to
 * stride * i + last, on each of the image's axes. */
typedef struct {
    const VizWindow *window;
    Grid from, to;
    int stride, first, last;
    VizRange beyond; /* what the border rule can give that the nearest samples do not */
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
    for (int32_t x = 0; x < window->size[0]; x += CHUNK)
        finders[window->type](rows, row_count, x, least(CHUNK, window->size[0] - x),
                              row_of(step->to, y, z) + x / BLOCK);
}

/* Whether probes that belong to a block can read beyond the image. The last block of samples may be cut short. */
static bool passes_edge(const Step *step, int axis, int32_t index)
{
    return axis < step->window->dimension &&
           (index == 0 || step->stride * index + step->last >= step->from.count[axis] - 1);
}

static void unite_into(VizRange *restrict totals, const VizRange *restrict ranges, int32_t count)
{
    for (int32_t i = 0; i < count; i++)
        totals[i] = united(totals[i], ranges[i]);
}

static void unite_row(const Step *step, int32_t y, int32_t z)
{
    const int32_t *count = step->from.count;
    int stride = step->stride, first = step->first, last = step->last, span = last - first + 1;
    VizRange *out = row_of(step->to, y, z);
    bool is_at_edge = passes_edge(step, 1, y) || passes_edge(step, 2, z);
    for (int32_t x = 0; x < step->to.count[0]; x += CHUNK) {
        /* A block beyond the grid is empty. */
        VizRange column[2 * CHUNK + BLOCK];
        int32_t made = least(CHUNK, step->to.count[0] - x), start = stride * x + first;
        int32_t length = stride * (made - 1) + span, lo = most(start, 0), hi = least(start + length, count[0]);
        for (int32_t i = 0; i < length; i++)
            column[i] = is_at_edge ? step->beyond : EMPTY;
        for (int32_t k = most(stride * z + first, 0); k <= least(stride * z + last, count[2] - 1); k++)
            for (int32_t j = most(stride * y + first, 0); j <= least(stride * y + last, count[1] - 1); j++)
                unite_into(column + lo - start, row_of(step->from, j, k) + lo, hi - lo);
        for (int pass = 1; pass < span; pass++)
            for (int32_t i = 0; i < length - pass; i++)
                column[i] = united(column[i], column[i + 1]);
        for (int32_t i = 0; i < made; i++)
            out[x + i] = column[(ptrdiff_t)stride * i];
    }
    out[0] = united(out[0], step->beyond);
    for (int32_t x = step->to.count[0] - 1; x > 0 && passes_edge(step, 0, x); x--)
        out[x] = united(out[x], step->beyond);
}

static void make_rows(void *context, int64_t task, int thread)
{
    (void)thread;
    const Step *step = context;
    int64_t height = step->to.count[1], rows = height * step->to.count[2];
    for (int64_t row = task * ROWS_OF_A_TASK; row < rows && row < (task + 1) * ROWS_OF_A_TASK; row++)
        (step->from.ranges ? unite_row : find_row)(step, (int32_t)(row % height), (int32_t)(row / height));
}

static void take_step(VizDevice *device, Step step)
{
    int64_t rows = (int64_t)step.to.count[1] * step.to.count[2];
    viz_parallel_for(device, VIZ_BY_RANGES, 0, (rows + ROWS_OF_A_TASK - 1) / ROWS_OF_A_TASK, make_rows, &step);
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

static void fill(VizDevice *device, const VizWindow *window, const VizBounds *bounds, VizRange *spare)
{
    Grid blocks = {bounds->count[0], spare}, finest = {bounds->count[0], bounds->ranges[0]};
    take_step(device, (Step){.window = window, .to = blocks});
    int last = (BLOCK - 1 + 2 * bounds->support - 1) / BLOCK;
    take_step(device, (Step){window, blocks, finest, 1, 0, last, range_beyond(window, blocks)});
    for (int level = 1; level < VIZ_BOUNDS_LEVELS; level++) {
        Grid finer = {bounds->count[level - 1], bounds->ranges[level - 1]};
        take_step(device, (Step){window, finer, {bounds->count[level], bounds->ranges[level]}, 2, -1, 2, EMPTY});
    }
}

/* Without memory for them, a kernel just probes everywhere. */
static const VizBounds *build(VizDevice *device, VizImage *image, const VizWindow *window, int support)
{
    VizBounds layout = {.support = support, .run = device->world->run};
    int64_t total = 0;
    for (int level = 0; level < VIZ_BOUNDS_LEVELS; level++) {
        for (int axis = 0; axis < 3; axis++)
            layout.count[level][axis] = (window->size[axis] - 1) / (BLOCK << level) + 1;
        total += block_count(layout.count[level]);
    }
    size_t bytes = sizeof layout + sizeof(VizRange) * (size_t)total;
    VizBuffer *home = &image->handle.buffer, spare;
    viz_buffer_release(NULL, home);
    if (total > MOST_BLOCKS || !viz_device_has_room(device, 2 * (double)bytes) ||
        !viz_buffer_allocate(&device->world->pool, bytes, &spare))
        return NULL;
    VizBounds *bounds = viz_buffer_allocate(&device->world->pool, bytes, home) ? (VizBounds *)home->start : NULL;
    if (bounds) {
        *bounds = layout;
        bounds->ranges[0] = (VizRange *)(bounds + 1);
        for (int level = 1; level < VIZ_BOUNDS_LEVELS; level++)
            bounds->ranges[level] = bounds->ranges[level - 1] + block_count(layout.count[level - 1]);
        fill(device, window, bounds, (VizRange *)spare.start);
    }
    viz_buffer_release(NULL, &spare);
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
    if (kept && kept->support >= supports[number] &&
        (kept->run == job->device->world->run || image->samples->handle.buffer.kind != VIZ_BUFFER_BORROWED))
        return kept;
    return pays(job, window, supports[number]) ? build(job->device, image, window, most(supports[number], 2)) : NULL;
}
