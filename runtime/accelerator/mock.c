/* The mock device, a test fixture for machines with no GPU. It runs an accelerator's code on the CPU, as strictly as it
 * can: its memory is out of the host's reach, starts poisoned and is poisoned again when it is given up; every pointer
 * that it is handed is checked; and the threads of a launch run in a shuffled order.
 *
 * VIZ_MOCK_MEMORY sets its bytes. With VIZ_MOCK_REPORT, a world ends by saying how many it moved. */
#include "data/adapter.h"
#include "passes/list.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { PAGE = 4096, ALIGNMENT = 256, PASS_THREADS = 1021 };
static const size_t ADDRESSES = (size_t)1 << 38, DEFAULT_CAPACITY = (size_t)4 << 30;
/* As a real it is NaN, as an index it is out of range, and as a pointer it is invalid. */
static const uint32_t POISON = 0x7FF5A5A5;

struct VizSession {
    uint64_t seed;
    size_t copied[3]; /* by VizDirection */
};

/* As a GPU's memory is, it is shared by all worlds. No address is used twice. */
static struct {
    pthread_mutex_t lock;
    char *start;
    size_t top, used, capacity;
    int key; /* that guards it, or -1 */
} memory = {.lock = PTHREAD_MUTEX_INITIALIZER, .key = -1};

/* A protection key does this with no system call, whose time would grow with the memory. */
static void set_reachable(bool is_reachable)
{
    if (memory.key >= 0)
        pkey_set(memory.key, is_reachable ? 0 : PKEY_DISABLE_ACCESS);
    else
        mprotect(memory.start, memory.top, is_reachable ? PROT_READ | PROT_WRITE : PROT_NONE);
}

static void enter(void)
{
    pthread_mutex_lock(&memory.lock);
    set_reachable(true);
}

static const char *leave(const char *problem)
{
    set_reachable(false);
    pthread_mutex_unlock(&memory.lock);
    return problem;
}

static bool is_ours(const void *pointer)
{
    return memory.start && (uintptr_t)pointer - (uintptr_t)memory.start < ADDRESSES;
}

static const char *open_session(VizSession **session, const volatile bool *is_cancelled, const volatile bool **stop,
                                int *device)
{
    enter();
    const char *setting = getenv("VIZ_MOCK_MEMORY");
    memory.capacity = setting ? strtoull(setting, NULL, 10) : DEFAULT_CAPACITY;
    if (!memory.start) {
        void *start = mmap(NULL, ADDRESSES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        memory.start = start == MAP_FAILED ? NULL : start;
        memory.key = pkey_alloc(0, PKEY_DISABLE_ACCESS);
    }
    *session = memory.start ? calloc(1, sizeof **session) : NULL;
    *stop = is_cancelled;
    *device = 0;
    return leave(*session ? NULL : "out of addresses");
}

static void close_session(VizSession *session)
{
    if (getenv("VIZ_MOCK_REPORT"))
        fprintf(stderr, "mock device: %zu bytes up, %zu down\n", session->copied[VIZ_UPLOAD],
                session->copied[VIZ_DOWNLOAD]);
    free(session);
}

static size_t capacity(VizSession *session)
{
    (void)session;
    enter();
    size_t bytes = memory.used < memory.capacity ? memory.capacity - memory.used : 0;
    leave(NULL);
    return bytes;
}

static void poison(char *start, size_t bytes)
{
    for (size_t at = 0; at + sizeof POISON <= bytes; at += sizeof POISON)
        memcpy(start + at, &POISON, sizeof POISON);
}

/* A block's first bytes say how long it is, and the rest of its last page is poisoned too. */
static void *allocate(VizSession *session, size_t bytes)
{
    (void)session;
    size_t whole = (ALIGNMENT + bytes + PAGE - 1) / PAGE * PAGE;
    enter();
    char *block = whole <= memory.capacity && memory.used <= memory.capacity - whole && whole <= ADDRESSES - memory.top
                      ? memory.start + memory.top
                      : NULL;
    if (block) {
        memory.top += whole;
        memory.used += whole;
        pkey_mprotect(block, whole, PROT_READ | PROT_WRITE, memory.key);
        poison(block, whole);
        memcpy(block, &whole, sizeof whole);
    }
    leave(NULL);
    return block ? block + ALIGNMENT : NULL;
}

static void free_memory(void *start)
{
    char *block = (char *)start - ALIGNMENT;
    size_t whole;
    enter();
    memcpy(&whole, block, sizeof whole);
    memory.used -= whole;
    madvise(block, whole, MADV_DONTNEED);
    leave(NULL);
}

static void forget(void *start, size_t bytes)
{
    enter();
    poison(start, bytes);
    leave(NULL);
}

static const char *admit(VizSession *session, const void *start)
{
    (void)session;
    return is_ours(start) ? NULL : "the array is not in this device's memory";
}

static const char *copy(VizSession *session, void *to, const void *from, size_t bytes, VizDirection direction)
{
    session->copied[direction] += bytes;
    if (is_ours(to) != (direction != VIZ_DOWNLOAD) || is_ours(from) != (direction != VIZ_UPLOAD))
        return "a copy has a pointer to the wrong side";
    enter();
    memcpy(to, from, bytes);
    return leave(NULL);
}

static const char *retrieve(int device, void *to, const void *from, size_t bytes)
{
    (void)device;
    return copy(&(VizSession){0}, to, from, bytes, VIZ_DOWNLOAD);
}

static const char *fill(VizSession *session, void *to, int byte, size_t bytes)
{
    (void)session;
    if (!is_ours(to))
        return "a fill has a pointer to the host";
    enter();
    memset(to, byte, bytes);
    return leave(NULL);
}

static const char *wait_for_work(VizSession *session)
{
    (void)session;
    return NULL;
}

/* Gives each number below a count once. Each step of `shuffled` is a bijection of the next power of two. */
typedef struct {
    uint64_t next, count, mask, key;
    int bits;
} Shuffle;

static Shuffle shuffle(VizSession *session, int64_t count)
{
    int bits = 64 - __builtin_clzll((uint64_t)count);
    session->seed += 0x9E3779B97F4A7C15;
    return (Shuffle){
        .count = (uint64_t)count, .mask = (UINT64_C(1) << bits) - 1, .key = session->seed >> 20, .bits = bits};
}

static bool shuffled(Shuffle *order, int64_t *number)
{
    while (order->next <= order->mask) {
        uint64_t x = (order->next++ + order->key) * 0xD1342543DE82EF95 & order->mask;
        x = (x ^ x >> (order->bits + 1) / 2) * 0x2545F4914F6CDD1D & order->mask;
        *number = (int64_t)x;
        if (x < order->count)
            return true;
    }
    return false;
}

static const char *check_launch(const VizLaunchHeader *record)
{
    const VizGridShape *shape = &record->shape;
    if (shape->block[0] * shape->block[1] * shape->block[2] > VIZ_LARGEST_BLOCK || shape->block[2] > 64 ||
        shape->grid[1] > UINT16_MAX || shape->grid[2] > UINT16_MAX)
        return "a launch has a shape that CUDA refuses";
    const VizStrandsOnDevice *strands = &record->strands;
    const VizWindow *first_window = (const VizWindow *)(record + 1);
    /* The origin of a later part of an image lies outside that part's memory. */
    bool is_later = first_window->box.lo[0] > 0 || first_window->box.lo[1] > 0 || first_window->box.lo[2] > 0;
    const void *origin = is_later ? NULL : first_window->origin;
    const void *pointers[] = {record->partials,
                              record->report,
                              record->ranks,
                              strands->columns,
                              strands->birth_counts,
                              strands->starts,
                              strands->positions.axes[0],
                              origin,
                              first_window->pad};
    for (size_t i = 0; i < sizeof pointers / sizeof *pointers; i++)
        if (pointers[i] && !is_ours(pointers[i]))
            return "a launch has a pointer to the host";
    return NULL;
}

static const char *launch(VizSession *session, const void *entry, const VizLaunchHeader *record)
{
    const VizGridShape *shape = &record->shape;
    const char *problem = check_launch(record);
    int64_t threads = 1, number;
    for (int axis = 0; axis < 3; axis++)
        threads *= (int64_t)shape->grid[axis] * shape->block[axis];
    enter();
    for (Shuffle order = shuffle(session, threads); !problem && shuffled(&order, &number);) {
        VizThreadPlace place;
        for (int axis = 0; axis < 3; axis++) {
            place.thread[axis] = (uint32_t)(number % shape->block[axis]);
            number /= shape->block[axis];
            place.block[axis] = (uint32_t)(number % shape->grid[axis]);
            number /= shape->grid[axis];
        }
        ((VizThreadEntry *)entry)(record, place);
    }
    return leave(problem);
}

static const char *run_pass(VizSession *session, int pass, const void *arguments, int64_t count, int64_t threads,
                            int64_t *tally)
{
    VizStretch stretch = {.end = count, .step = threads < PASS_THREADS ? threads : PASS_THREADS, .tally = tally};
    enter();
    for (Shuffle order = shuffle(session, stretch.step); shuffled(&order, &stretch.begin);) {
#define RUN(name) \
    if (pass == VIZ_PASS_##name) \
        viz_pass_##name(arguments, stretch);
        VIZ_PASSES(RUN)
    }
    return leave(NULL);
}

typedef struct {
    uint64_t code;
    int64_t place;
} Entry;

static int compare_entries(const void *left, const void *right)
{
    const Entry *a = left, *b = right;
    return a->code != b->code ? (a->code > b->code) - (a->code < b->code)
                              : (a->place > b->place) - (a->place < b->place);
}

/* As a radix sort takes it, a NaN is beyond the infinity of its sign. */
static uint64_t radix_code(const VizRadixSort *sort, int64_t place)
{
    VizScalar key = viz_sample_load(sort->keys, sort->type, place);
    if (sort->values)
        return (uint64_t)key.integer & UINT64_MAX >> (64 - sort->bits);
    int64_t ordered = !viz_sample_is_real(sort->type) ? key.integer : key.real == 0 ? 0 : viz_ordered_bits(key.integer);
    return (uint64_t)ordered ^ UINT64_C(1) << 63;
}

static const char *sort_keys(VizSession *session, const VizRadixSort *sort, VizWorkspace *work)
{
    (void)session;
    size_t bytes = viz_sample_bytes(sort->type);
    Entry *entries = work->start;
    work->bytes = (size_t)sort->count * sizeof *entries;
    if (!entries)
        return is_ours(sort->keys) && is_ours(sort->sorted_keys) ? NULL : "a sort has a pointer to the host";
    enter();
    for (int64_t i = 0; i < sort->count; i++)
        entries[i] = (Entry){radix_code(sort, i), i};
    qsort(entries, (size_t)sort->count, sizeof *entries, compare_entries);
    for (int64_t i = 0; i < sort->count; i++) {
        memcpy((char *)sort->sorted_keys + (size_t)i * bytes,
               (const char *)sort->keys + (size_t)entries[i].place * bytes, bytes);
        if (sort->values)
            sort->sorted_values[i] = sort->values[entries[i].place];
    }
    return leave(NULL);
}

static const char *sum_values(VizSession *session, const VizSums *sums, VizWorkspace *work)
{
    (void)session;
    if (!work->start)
        return is_ours(sums->values) && is_ours(sums->sums) ? NULL : "a sum has a pointer to the host";
    const VizResult result = {VIZ_SUM, sums->type, 1};
    VizScalar total = {0};
    enter();
    for (int64_t i = 0; i < sums->count; i++) {
        total = viz_reduce_join(&result, total, viz_sample_load(sums->values, sums->type, i));
        viz_sample_store(sums->sums, sums->type, i, total);
    }
    return leave(NULL);
}

/* Small arenas make launches run again, and few threads keep the library's tasks quick. */
const VizAdapter viz_mock_adapter = {
    .name = "mock device",
    .first_arena_bytes = PAGE,
    .task_threads = 96,
    .open = open_session,
    .close = close_session,
    .capacity = capacity,
    .allocate = allocate,
    .free = free_memory,
    .forget = forget,
    .admit = admit,
    .retrieve = retrieve,
    .copy = copy,
    .fill = fill,
    .wait = wait_for_work,
    .launch = launch,
    .pass = run_pass,
    .sort = sort_keys,
    .sum = sum_values,
};
