#include "support/table.h"
#include "support/arena.h"
#include <stdint.h>
#include <string.h>

enum { FIRST_CAPACITY = 16 };

typedef struct TableEntry {
    const void *key;
    size_t length;
    void *value;
} TableEntry;

/* FNV-1a, with the high bits folded into the low ones that pick an entry. */
static uint64_t hash_bytes(const unsigned char *bytes, size_t length)
{
    uint64_t hash = 0xcbf29ce484222325U;
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ bytes[i]) * 0x100000001b3U;
    return hash ^ (hash >> 32);
}

static TableEntry *find_entry(const Table *table, const void *key, size_t length)
{
    for (size_t i = hash_bytes(key, length);; i++) {
        TableEntry *entry = &table->entries[i & (table->capacity - 1)];
        if (!entry->key || (entry->length == length && memcmp(entry->key, key, length) == 0))
            return entry;
    }
}

static void grow(Table *table)
{
    Table old = *table;
    table->capacity = old.capacity ? 2 * old.capacity : FIRST_CAPACITY;
    table->entries = NEW_ARRAY(TableEntry, table->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].key)
            *find_entry(table, old.entries[i].key, old.entries[i].length) = old.entries[i];
}

void **table_slot(Table *table, const void *key, size_t length)
{
    if (2 * table->count >= table->capacity)
        grow(table);
    TableEntry *entry = find_entry(table, key, length);
    if (!entry->key) {
        *entry = (TableEntry){arena_copy(key, length), length, NULL};
        table->count++;
    }
    return &entry->value;
}

void *table_find(const Table *table, const void *key, size_t length)
{
    return table->count > 0 ? find_entry(table, key, length)->value : NULL;
}
