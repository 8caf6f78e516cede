/* Fresh pages for each sort would cost a small one a third of its time. */
#include "device/sorter.h"

#include <pthread.h>
#include <stdlib.h>

static pthread_key_t key;
static bool has_key;

static void make_key(void)
{
    has_key = pthread_key_create(&key, free) == 0;
}

void *viz_bucket_memory(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_key);
    void *memory = has_key ? pthread_getspecific(key) : NULL;
    if (memory || !has_key)
        return memory;
    memory = aligned_alloc(64, VIZ_BUCKET_BYTES);
    if (pthread_setspecific(key, memory) == 0)
        return memory;
    free(memory);
    return NULL;
}
