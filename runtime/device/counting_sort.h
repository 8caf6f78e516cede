/* A parallel, stable counting sort. */
#pragma once
#include "device/chunks.h"

typedef struct {
    const uint32_t *keys; /* each is below `key_count` */
    int64_t count;
    uint32_t key_count;
    int32_t *order;  /* gets the keys' places, by key and then by place. It may share the keys' memory. */
    int32_t *starts; /* gets where each key's run begins in `order`, and after those `count` */
    void *work;      /* of viz_sort_work_bytes */
} VizCountingSort;

size_t viz_sort_work_bytes(const VizDevice *device, int64_t count);
void viz_counting_sort(VizDevice *device, VizCountingSort sort);
