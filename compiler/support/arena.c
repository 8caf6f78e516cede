#include "support/arena.h"
#include "support/text.h"
#include <limits.h>
#include <stdalign.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* To AddressSanitizer a chunk is one block, so it is told which bytes are handed out. */
#ifdef VIZ_SANITIZE
#include <sanitizer/asan_interface.h>
enum { GAP_BYTES = 16 };
#else
#define ASAN_POISON_MEMORY_REGION(start, bytes) (void)0
#define ASAN_UNPOISON_MEMORY_REGION(start, bytes) (void)0
enum { GAP_BYTES = 0 };
#endif

enum { CHUNK_BYTES = 1 << 20, ALIGNMENT = alignof(max_align_t), FIRST_CAPACITY = 4 };

/* Chunks are linked so that a leak checker finds them all in use. */
typedef struct Chunk {
    struct Chunk *older;
    size_t used, capacity;
    alignas(ALIGNMENT) char bytes[];
} Chunk;

static Chunk *newest PER_COMPILATION;

/* The linker gives the bounds of a section. */
extern char statics_start[] __asm__("__start_viz_compilation"), statics_end[] __asm__("__stop_viz_compilation");

static _Noreturn void out_of_memory(void)
{
    fputs("vizc: error: out of memory\n", stderr);
    exit(EXIT_FAILURE);
}

static void add_chunk(size_t capacity)
{
    Chunk *chunk = calloc(1, sizeof(Chunk) + capacity);
    if (!chunk)
        out_of_memory();
    chunk->older = newest;
    chunk->capacity = capacity;
    newest = chunk;
    ASAN_POISON_MEMORY_REGION(chunk->bytes, capacity);
}

void *arena_alloc(size_t bytes)
{
    if (bytes > SIZE_MAX / 2)
        out_of_memory();
    size_t taken = (bytes + GAP_BYTES + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (!newest || taken > newest->capacity - newest->used)
        add_chunk(taken > CHUNK_BYTES ? taken : CHUNK_BYTES);
    void *memory = newest->bytes + newest->used;
    newest->used += taken;
    ASAN_UNPOISON_MEMORY_REGION(memory, bytes);
    return memory;
}

void arena_reset(void)
{
    while (newest) {
        Chunk *older = newest->older;
        free(newest);
        newest = older;
    }
    memset(statics_start, 0, (uintptr_t)statics_end - (uintptr_t)statics_start);
}

void *arena_copy(const void *data, size_t bytes)
{
    void *copy = arena_alloc(bytes);
    if (bytes > 0)
        memcpy(copy, data, bytes);
    return copy;
}

char *arena_format(const char *format, ...)
{
    Text text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_append_list(&text, format, arguments);
    va_end(arguments);
    return text.data;
}

void *arena_make_room(void *items, int count, int *capacity, size_t item_size)
{
    if (items && count < *capacity)
        return items;
    if (count > INT_MAX / 2)
        out_of_memory();
    *capacity = count < FIRST_CAPACITY ? FIRST_CAPACITY : 2 * count;
    void *larger = arena_alloc((size_t)*capacity * item_size);
    if (items)
        memcpy(larger, items, (size_t)count * item_size);
    return larger;
}
