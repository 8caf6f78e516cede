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

enum { CHUNK_BYTES = 1 << 18, ALIGNMENT = alignof(int64_t), FIRST_CAPACITY = 4 };

/* Chunks are linked so that a leak checker finds them all in use. */
typedef struct Chunk {
    struct Chunk *older;
    size_t used, capacity;
    alignas(ALIGNMENT) char bytes[];
} Chunk;

/* Each is the newest of its list. */
static Chunk *lasting PER_COMPILATION, *present PER_COMPILATION, *previous PER_COMPILATION, *spare PER_COMPILATION;
static bool is_passing PER_COMPILATION;

/* The linker gives the bounds of a section. */
extern char statics_start[] __asm__("__start_viz_compilation"), statics_end[] __asm__("__stop_viz_compilation");

static _Noreturn void out_of_memory(void)
{
    fputs("vizc: error: out of memory\n", stderr);
    exit(EXIT_FAILURE);
}

static void link_chunk(Chunk **list, Chunk *chunk)
{
    chunk->older = *list;
    *list = chunk;
    ASAN_POISON_MEMORY_REGION(chunk->bytes, chunk->capacity);
}

static Chunk *new_chunk(size_t capacity)
{
    Chunk *chunk = spare;
    if (chunk && capacity == CHUNK_BYTES) {
        spare = chunk->older;
        ASAN_UNPOISON_MEMORY_REGION(chunk->bytes, chunk->used);
        memset(chunk->bytes, 0, chunk->used);
        chunk->used = 0;
        return chunk;
    }
    chunk = calloc(1, sizeof(Chunk) + capacity);
    if (!chunk)
        out_of_memory();
    chunk->capacity = capacity;
    return chunk;
}

void *arena_alloc(size_t bytes)
{
    if (bytes > SIZE_MAX / 2)
        out_of_memory();
    size_t taken = (bytes + GAP_BYTES + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    Chunk **list = is_passing ? &present : &lasting;
    if (!*list || taken > (*list)->capacity - (*list)->used)
        link_chunk(list, new_chunk(taken > CHUNK_BYTES ? taken : CHUNK_BYTES));
    void *memory = (*list)->bytes + (*list)->used;
    (*list)->used += taken;
    ASAN_UNPOISON_MEMORY_REGION(memory, bytes);
    return memory;
}

/* Fresh pages cost more than clearing used ones, but AddressSanitizer would miss a stale pointer into those. */
static void drop_chunks(Chunk **list, bool may_reuse)
{
    while (*list) {
        Chunk *chunk = *list;
        *list = chunk->older;
        if (may_reuse && !GAP_BYTES && chunk->capacity == CHUNK_BYTES)
            link_chunk(&spare, chunk);
        else
            free(chunk);
    }
}

void arena_begin_generation(void)
{
    previous = present;
    present = NULL;
    is_passing = true;
}

void arena_end_generation(void)
{
    is_passing = false;
    drop_chunks(&previous, true);
}

bool arena_set_lasting(bool lasts)
{
    bool before = !is_passing;
    is_passing = !lasts;
    return before;
}

void arena_reset(void)
{
    Chunk **lists[] = {&lasting, &present, &previous, &spare};
    for (int i = 0; i < COUNT_OF(lists); i++)
        drop_chunks(lists[i], false);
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
