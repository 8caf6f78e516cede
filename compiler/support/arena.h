/* Memory for one compilation. Nothing is freed singly, and running out ends the compiler with a message. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

#define PRINTF_LIKE(format_index, first_argument) __attribute__((format(printf, format_index, first_argument)))
#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

/* Zeroed memory, never NULL. */
void *arena_alloc(size_t bytes) __attribute__((returns_nonnull));
void *arena_copy(const void *data, size_t bytes) __attribute__((returns_nonnull));
char *arena_format(const char *format, ...) PRINTF_LIKE(1, 2) __attribute__((returns_nonnull));

/* What is allocated between these two calls is freed when the next generation ends. Each copy of the IR is one. */
void arena_begin_generation(void);
void arena_end_generation(void);
/* Whether what is allocated from now on outlives the generations. Returns the setting before. */
bool arena_set_lasting(bool lasts);
/* Runs the next statement so, which must not jump out. */
#define LASTING \
    for (bool lasted_ = arena_set_lasting(true), once_ = true; once_; once_ = false, arena_set_lasting(lasted_))

/* Marks a static variable that starts as zero, and that `arena_reset` makes zero again. */
#define PER_COMPILATION __attribute__((section("viz_compilation")))
/* Frees everything, so that the process can compile another program. */
void arena_reset(void);

#define NEW(Type) ((Type *)arena_alloc(sizeof(Type)))
#define NEW_ARRAY(Type, count) ((Type *)arena_alloc(sizeof(Type) * (size_t)(count)))

/* A growing array, empty when zeroed. */
#define LIST(Type) \
    struct { \
        Type *items; \
        int count, capacity; \
    }

/* Returns `items`, or a larger copy if it is full. */
void *arena_make_room(void *items, int count, int *capacity, size_t item_size) __attribute__((returns_nonnull));

/* The item is evaluated first, so it may itself push to the list. */
#define PUSH(list, ...) \
    do { \
        __typeof__(*(list).items) pushed_ = (__VA_ARGS__); \
        (list).items = arena_make_room((list).items, (list).count, &(list).capacity, sizeof pushed_); \
        (list).items[(list).count++] = pushed_; \
    } while (0)

/* An empty list's items may be NULL, to which C forbids adding even 0. */
#define FOR_ITEMS(Item, item, list) \
    for (const Item *item = (list).items; item && item < (list).items + (list).count; item++)
