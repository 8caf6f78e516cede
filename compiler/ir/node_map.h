/* A table from nodes to whatever a pass knows of them. Empty when zeroed. */
#pragma once
#include "ir/ir.h"

typedef struct {
    struct NodeMapEntry *entries;
    int count, capacity;
} NodeMap;

/* NULL if it is not there. */
void *map_get(const NodeMap *map, const Node *key);
/* Makes room for so many more entries at once, since the memory of a table that is outgrown is not used again. */
void map_reserve(NodeMap *map, int more);
void map_put(NodeMap *map, const Node *key, void *value);
