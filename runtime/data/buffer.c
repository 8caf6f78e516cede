#include "data/buffer.h"
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { LARGE_BYTES = 1 << 20, STAGGER_STEP = 9 * VIZ_BUFFER_MARGIN, STAGGER_PERIOD = 4096 };

/* Mapping all of a file's pages at once is faster than faulting on them, unless the file may not fit in memory. */
static const size_t largest_populated_file = (size_t)1 << 30;

struct VizShare {
    atomic_long holders;
    VizBuffer buffer;
};

size_t viz_page_bytes(void)
{
    return (size_t)getpagesize();
}

static size_t round_up(size_t number, size_t multiple)
{
    return (number + multiple - 1) / multiple * multiple;
}

static char *map_zeros(size_t bytes, int protection, int flags)
{
    void *start = mmap(NULL, bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
    return start == MAP_FAILED ? NULL : start;
}

static void unmap(const VizBuffer *buffer)
{
    size_t lead = (uintptr_t)buffer->start % viz_page_bytes();
    munmap(buffer->start - lead, lead + buffer->readable);
}

/* Of all the pages that the bytes touch. */
static void advise(const char *start, size_t bytes, int advice)
{
    size_t lead = (uintptr_t)start % viz_page_bytes();
    madvise((char *)start - lead, lead + bytes, advice);
}

void viz_use_huge_pages(const VizBuffer *buffer, bool does)
{
    advise(buffer->start, buffer->readable, does ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
}

void viz_prefetch_file(const char *start, size_t bytes)
{
    advise(start, bytes, MADV_WILLNEED);
}

static bool allocate_pages(VizBufferPool *pool, size_t readable, bool is_sparse, VizBuffer *buffer)
{
    /* Arrays that all began on a page would compete for one set of the cache when a kernel walks them together. */
    size_t lead = pool->allocations++ * STAGGER_STEP % STAGGER_PERIOD;
    /* One huge page takes less time to fault in than the small ones of half of it. */
    bool ends_on_huge_page = !is_sparse && (lead + readable) % VIZ_HUGE_PAGE_BYTES >= VIZ_HUGE_PAGE_BYTES / 2;
    size_t bytes = round_up(lead + readable, ends_on_huge_page ? VIZ_HUGE_PAGE_BYTES : viz_page_bytes());
    char *reserved = map_zeros(bytes + VIZ_HUGE_PAGE_BYTES, PROT_READ | PROT_WRITE, is_sparse ? MAP_NORESERVE : 0);
    if (!reserved)
        return false;
    size_t skipped = round_up((uintptr_t)reserved, VIZ_HUGE_PAGE_BYTES) - (uintptr_t)reserved;
    if (skipped)
        munmap(reserved, skipped);
    munmap(reserved + skipped + bytes, VIZ_HUGE_PAGE_BYTES - skipped);
    *buffer = (VizBuffer){reserved + skipped + lead, bytes - lead, .kind = VIZ_BUFFER_PAGES};
    viz_use_huge_pages(buffer, !is_sparse);
    return true;
}

/* aligned_alloc cannot reuse a freed block of the same size, so a loop would keep faulting in new pages. */
static bool allocate_from_heap(size_t readable, VizBuffer *buffer)
{
    char *block = malloc(readable + VIZ_BUFFER_MARGIN);
    if (!block)
        return false;
    int lead = (int)(-(uintptr_t)block % VIZ_BUFFER_MARGIN);
    *buffer = (VizBuffer){block + lead, readable, .kind = VIZ_BUFFER_HEAP, .heap_lead = lead};
    return true;
}

/* Keeps a spare's huge pages whole. */
static void trim_spare(VizBuffer *spare, size_t readable)
{
    uintptr_t start = (uintptr_t)spare->start;
    size_t kept = round_up(start + readable, VIZ_HUGE_PAGE_BYTES) - start;
    if (kept < spare->readable && spare->readable - readable > readable / 16) {
        munmap(spare->start + kept, spare->readable - kept);
        spare->readable = kept;
    }
}

/* Even a far larger spare is worth taking, since the system must clear each new page. */
static bool take_spare(VizBufferPool *pool, size_t readable, VizBuffer *buffer)
{
    VizBuffer *best = NULL;
    for (int i = pool->count - 1; i >= 0; i--) {
        VizBuffer *spare = &pool->spares[i];
        if (spare->readable >= readable && (!best || spare->readable < best->readable))
            best = spare;
    }
    if (!best)
        return false;
    trim_spare(best, readable);
    *buffer = *best;
    *best = pool->spares[--pool->count];
    return true;
}

bool viz_buffer_allocate(VizBufferPool *pool, size_t bytes, VizBuffer *buffer)
{
    if (bytes > PTRDIFF_MAX / 2)
        return false;
    size_t readable = round_up(bytes, VIZ_BUFFER_MARGIN) + VIZ_BUFFER_MARGIN;
    if (bytes < LARGE_BYTES)
        return allocate_from_heap(readable, buffer);
    if (take_spare(pool, readable, buffer))
        return true;
    viz_pool_drain(pool);
    return allocate_pages(pool, readable, false, buffer);
}

bool viz_buffer_reserve(VizBufferPool *pool, size_t bytes, size_t from, size_t to, VizBuffer *buffer)
{
    if (bytes > PTRDIFF_MAX / 2)
        return false;
    size_t readable = round_up(bytes, VIZ_BUFFER_MARGIN) + VIZ_BUFFER_MARGIN;
    if (from < to && bytes < LARGE_BYTES)
        return allocate_from_heap(readable, buffer);
    if (from < to && take_spare(pool, readable, buffer))
        return true;
    if (from < to)
        viz_pool_drain(pool);
    if (!allocate_pages(pool, readable, true, buffer))
        return false;
    /* The system uses a huge page only where all of it lies within such advice. */
    if (from < to)
        advise(buffer->start + from, to - from, MADV_HUGEPAGE);
    else
        buffer->kind = VIZ_BUFFER_SPARSE;
    return true;
}

void viz_buffer_clear(const VizBuffer *buffer)
{
    bool has_pages = buffer->kind == VIZ_BUFFER_PAGES;
    memset(buffer->start, 0, has_pages ? viz_page_bytes() : buffer->readable);
    if (has_pages)
        viz_buffer_discard(buffer, buffer->start, buffer->start + buffer->readable);
}

static bool map_file(int file, size_t offset, size_t bytes, bool populates, VizBuffer *buffer)
{
    /* The file goes over zeros, which give it a margin even where it ends on a page. */
    size_t lead = offset % viz_page_bytes();
    size_t readable = bytes + VIZ_BUFFER_MARGIN;
    char *reserved = map_zeros(lead + readable, PROT_READ, 0);
    if (!reserved)
        return false;
    int flags = MAP_PRIVATE | MAP_FIXED | (populates ? MAP_POPULATE : 0);
    if (mmap(reserved, lead + bytes, PROT_READ, flags, file, (off_t)(offset - lead)) == MAP_FAILED) {
        munmap(reserved, lead + readable);
        return false;
    }
    *buffer = (VizBuffer){reserved + lead, readable, .kind = VIZ_BUFFER_FILE};
    return true;
}

bool viz_buffer_map(int file, size_t offset, size_t bytes, VizBuffer *buffer)
{
    return map_file(file, offset, bytes, bytes <= largest_populated_file, buffer);
}

bool viz_buffer_map_lazily(int file, size_t offset, size_t bytes, VizBuffer *buffer)
{
    return map_file(file, offset, bytes, false, buffer);
}

bool viz_buffer_map_over(const VizBuffer *buffer, int file)
{
    size_t lead = (uintptr_t)buffer->start % viz_page_bytes();
    return mmap(buffer->start - lead, lead + buffer->readable, PROT_READ | PROT_WRITE,
                MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE, file, 0) != MAP_FAILED;
}

void viz_buffer_discard(const VizBuffer *buffer, const char *from, const char *to)
{
    uintptr_t first = round_up((uintptr_t)from, viz_page_bytes());
    uintptr_t end = (uintptr_t)to / viz_page_bytes() * viz_page_bytes();
    if (first < end &&
        (buffer->kind == VIZ_BUFFER_PAGES || buffer->kind == VIZ_BUFFER_SPARSE || buffer->kind == VIZ_BUFFER_FILE))
        madvise((void *)first, end - first, MADV_DONTNEED);
}

void viz_buffer_release(VizBufferPool *pool, VizBuffer *buffer)
{
    if (buffer->share && atomic_fetch_sub(&buffer->share->holders, 1) > 1) {
        *buffer = (VizBuffer){0};
        return;
    }
    free(buffer->share);
    buffer->share = NULL;
    if (buffer->kind == VIZ_BUFFER_HEAP)
        free(buffer->start - buffer->heap_lead);
    else if (buffer->kind == VIZ_BUFFER_REMOTE)
        buffer->free(buffer->start);
    else if (buffer->kind == VIZ_BUFFER_PAGES && pool && pool->count < VIZ_POOL_CAPACITY)
        pool->spares[pool->count++] = *buffer;
    else if (buffer->kind != VIZ_BUFFER_BORROWED)
        unmap(buffer);
    *buffer = (VizBuffer){0};
}

void viz_pool_drain(VizBufferPool *pool)
{
    while (pool->count > 0)
        unmap(&pool->spares[--pool->count]);
}

VizShare *viz_buffer_share(VizBuffer *buffer)
{
    if (!buffer->share) {
        buffer->share = malloc(sizeof *buffer->share);
        if (!buffer->share)
            return NULL;
        atomic_init(&buffer->share->holders, 1);
        buffer->share->buffer = *buffer;
    }
    buffer->share->holders++;
    return buffer->share;
}

bool viz_buffer_is_shared(const VizBuffer *buffer)
{
    return buffer->share && buffer->share->holders > 1;
}

void viz_share_release(VizShare *share)
{
    VizBuffer buffer = share ? share->buffer : (VizBuffer){0};
    viz_buffer_release(NULL, &buffer);
}
