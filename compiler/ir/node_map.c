#include "ir/node_map.h"

typedef struct NodeMapEntry {
    const Node *key;
    void *value;
} Entry;

static Entry *find(const NodeMap *map, const Node *key)
{
    unsigned mask = (unsigned)map->capacity - 1, at = (unsigned)key->id * 2654435761U & mask;
    while (map->entries[at].key && map->entries[at].key != key)
        at = (at + 1) & mask;
    return &map->entries[at];
}

void *map_get(const NodeMap *map, const Node *key)
{
    return map->capacity ? find(map, key)->value : NULL;
}

void map_reserve(NodeMap *map, int more)
{
    int least = (map->count + more) / 3 * 4 + 4;
    if (least <= map->capacity)
        return;
    NodeMap old = *map;
    for (map->capacity = old.capacity ? 4 * old.capacity : 16; map->capacity < least;)
        map->capacity *= 2;
    map->entries = NEW_ARRAY(Entry, map->capacity);
    for (int i = 0; i < old.capacity; i++)
        if (old.entries[i].key)
            *find(map, old.entries[i].key) = old.entries[i];
}

void map_put(NodeMap *map, const Node *key, void *value)
{
    map_reserve(map, 1);
    Entry *entry = find(map, key);
    map->count += !entry->key;
    *entry = (Entry){key, value};
}
