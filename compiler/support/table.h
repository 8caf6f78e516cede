/* A hash table from runs of bytes to pointers. */
#pragma once
#include <stddef.h>

/* Empty when zeroed. */
typedef struct {
    struct TableEntry *entries;
    size_t count, capacity;
} Table;

/* The place of the key's value, which starts as NULL and is valid until the next call. The key is copied. */
void **table_slot(Table *table, const void *key, size_t length);
/* The key's value, or NULL. */
void *table_find(const Table *table, const void *key, size_t length);
