#include "data/samples.h"

/* Conversions go through the widest type of their kind, a batch at a time, so each loop has one pair of types. */
enum { BATCH = 512 };

static void load_batch(VizScalar *values, const void *data, VizSampleType type, int64_t first, int count)
{
    switch (type) {
#define LOAD(name, Type) \
    case name: \
        for (int i = 0; i < count; i++) \
            values[i] = viz_sample_load(data, name, first + i); \
        break;
        VIZ_SAMPLE_TYPES(LOAD)
#undef LOAD
    }
}

static void store_batch(void *data, VizSampleType type, int64_t first, const VizScalar *values, int count)
{
    switch (type) {
#define STORE(name, Type) \
    case name: \
        for (int i = 0; i < count; i++) \
            viz_sample_store(data, name, first + i, values[i]); \
        break;
        VIZ_SAMPLE_TYPES(STORE)
#undef STORE
    }
}

static int batch_size(int64_t first, int64_t count)
{
    return count - first < BATCH ? (int)(count - first) : BATCH;
}

void viz_samples_cast(void *to, VizSampleType to_type, const void *from, VizSampleType from_type, int64_t count)
{
    VizScalar values[BATCH] = {0};
    for (int64_t first = 0; first < count; first += BATCH) {
        int size = batch_size(first, count);
        load_batch(values, from, from_type, first, size);
        for (int i = 0; i < size; i++)
            values[i] = viz_cast(values[i], from_type, to_type);
        store_batch(to, to_type, first, values, size);
    }
}

void viz_samples_round(void *to, VizSampleType to_type, const void *from, VizSampleType from_type, int64_t count,
                       double scale)
{
    VizScalar values[BATCH] = {0};
    for (int64_t first = 0; first < count; first += BATCH) {
        int size = batch_size(first, count);
        load_batch(values, from, from_type, first, size);
        for (int i = 0; i < size; i++)
            values[i] = viz_rounded(values[i], from_type, to_type, scale);
        store_batch(to, to_type, first, values, size);
    }
}
