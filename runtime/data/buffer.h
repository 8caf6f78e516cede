/* Memory for samples. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

/* An allocated buffer starts at a multiple of this, and as many bytes past its size may be read. */
enum { VIZ_BUFFER_MARGIN = 64 };

typedef enum {
    VIZ_BUFFER_BORROWED, /* someone else frees it; a zeroed buffer is one */
    VIZ_BUFFER_HEAP,     /* from malloc */
    VIZ_BUFFER_PAGES,    /* a large one, which the pool may keep */
    VIZ_BUFFER_FILE      /* a mapped file, which is read-only */
} VizBufferKind;

typedef struct {
    char *start;
    size_t readable; /* in bytes, the margin included */
    VizBufferKind kind;
} VizBuffer;

/* Large buffers that were just released, so that a loop that replaces an image does not fault its pages in again. A
 * large request that none of them fits frees them all, so they never raise the peak of buffers in use. */
enum { VIZ_POOL_CAPACITY = 8 };
typedef struct {
    VizBuffer spares[VIZ_POOL_CAPACITY];
    int count;
} VizBufferPool;

/* The contents are arbitrary. False if memory ran out. */
bool viz_buffer_allocate(VizBufferPool *pool, size_t bytes, VizBuffer *buffer);
/* Leaves the buffer zeroed. */
void viz_buffer_release(VizBufferPool *pool, VizBuffer *buffer);
void viz_pool_drain(VizBufferPool *pool);
