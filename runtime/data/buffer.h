/* Memory for samples. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

/* An allocated buffer starts at a multiple of this, and as many bytes past its size may be read. */
enum { VIZ_BUFFER_MARGIN = 64 };
enum { VIZ_HUGE_PAGE_BYTES = 2 << 20 };
size_t viz_page_bytes(void);

typedef enum {
    VIZ_BUFFER_BORROWED, /* someone else frees it; a zeroed buffer is one */
    VIZ_BUFFER_HEAP,     /* from malloc */
    VIZ_BUFFER_PAGES,    /* a large one, which the pool may keep */
    VIZ_BUFFER_SPARSE,   /* addresses that have memory only where they are used */
    VIZ_BUFFER_FILE,     /* a mapped file, which is read-only */
    VIZ_BUFFER_REMOTE    /* in an accelerator's memory */
} VizBufferKind;

typedef struct VizShare VizShare;

typedef struct {
    char *start;
    size_t readable; /* in bytes, the margin included */
    VizBufferKind kind;
    int heap_lead;             /* the bytes between malloc's block and `start` */
    VizShare *share;           /* NULL unless it has ever had a second holder */
    void (*free)(void *start); /* of a remote one, which may outlive its world */
} VizBuffer;

static inline bool viz_buffer_is_writable(const VizBuffer *buffer)
{
    return buffer->kind != VIZ_BUFFER_BORROWED && buffer->kind != VIZ_BUFFER_FILE;
}

/* Large buffers that were just released, so that a loop that replaces an image does not fault its pages in again. A
 * large request that none of them fits frees them all, so they never raise the peak of buffers in use. */
enum { VIZ_POOL_CAPACITY = 8 };
typedef struct {
    VizBuffer spares[VIZ_POOL_CAPACITY];
    int count;
    unsigned allocations; /* of large buffers so far */
} VizBufferPool;

/* The contents are arbitrary. False if memory ran out. */
bool viz_buffer_allocate(VizBufferPool *pool, size_t bytes, VizBuffer *buffer);
/* The same for one that will be used mostly from byte `from` up to `to`, and may be larger than memory. */
bool viz_buffer_reserve(VizBufferPool *pool, size_t bytes, size_t from, size_t to, VizBuffer *buffer);
void viz_use_huge_pages(const VizBuffer *buffer, bool does);
/* Zeroes an allocated buffer, without giving it memory where it has none. */
void viz_buffer_clear(const VizBuffer *buffer);
/* Maps `bytes` of an open file from `offset` on, with a margin after them. False, with errno set, if it cannot. */
bool viz_buffer_map(int file, size_t offset, size_t bytes, VizBuffer *buffer);
/* The same, but its pages are read only as they are used. */
bool viz_buffer_map_lazily(int file, size_t offset, size_t bytes, VizBuffer *buffer);
/* Replaces a sparse buffer's pages by a file's, which the buffer's first page starts. Writes stay in memory. */
bool viz_buffer_map_over(const VizBuffer *buffer, int file);
/* Has the disk start on a part of a mapped file. */
void viz_prefetch_file(const char *start, size_t bytes);
/* Gives back the whole pages between two addresses in the buffer, whose contents are then lost. */
void viz_buffer_discard(const VizBuffer *buffer, const char *from, const char *to);
/* Leaves the buffer zeroed. With no pool, the memory goes back to the system. */
void viz_buffer_release(VizBufferPool *pool, VizBuffer *buffer);
void viz_pool_drain(VizBufferPool *pool);

/* Adds a holder, which keeps the memory alive past viz_buffer_release. NULL if memory ran out. */
VizShare *viz_buffer_share(VizBuffer *buffer);
bool viz_buffer_is_shared(const VizBuffer *buffer);
/* Any thread may call it. Releasing NULL does nothing. */
void viz_share_release(VizShare *share);
