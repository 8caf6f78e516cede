#include "data/samples.h"
#include <math.h>

/* Conversions go through the widest type of their kind, a batch at a time, so each loop has one pair of types. */
enum { BATCH = 512 };

static const struct {
    int64_t least;
    uint64_t greatest;
} integer_ranges[] = {
    [VIZ_INT8] = {INT8_MIN, INT8_MAX},    [VIZ_UINT8] = {0, UINT8_MAX},         [VIZ_INT16] = {INT16_MIN, INT16_MAX},
    [VIZ_UINT16] = {0, UINT16_MAX},       [VIZ_INT32] = {INT32_MIN, INT32_MAX}, [VIZ_UINT32] = {0, UINT32_MAX},
    [VIZ_INT64] = {INT64_MIN, INT64_MAX}, [VIZ_UINT64] = {0, UINT64_MAX},
};

static void load_batch(VizScalar *values, const void *data, VizSampleType type, int64_t first, int count)
{
    switch (type) {
#define LOAD(name, Type) \
    case name: \
        for (int i = 0; i < count; i++) { \
            Type number = ((const Type *)data)[first + i]; \
            values[i] = viz_sample_is_real(name) ? (VizScalar){.real = number} : (VizScalar){.integer = number}; \
        } \
        break;
        VIZ_SAMPLE_TYPES(LOAD) /* NOLINT(bugprone-signed-char-misuse): these bytes are numbers */
#undef LOAD
    }
}

static void store_batch(void *data, VizSampleType type, int64_t first, const VizScalar *values, int count)
{
    switch (type) {
#define STORE(name, Type) \
    case name: \
        for (int i = 0; i < count; i++) \
            ((Type *)data)[first + i] = viz_sample_is_real(name) ? (Type)values[i].real : (Type)values[i].integer; \
        break;
        VIZ_SAMPLE_TYPES(STORE)
#undef STORE
    }
}

VizScalar viz_sample_load(const void *data, VizSampleType type, int64_t index)
{
    VizScalar value = {0};
    load_batch(&value, data, type, index, 1);
    return value;
}

void viz_sample_store(void *data, VizSampleType type, int64_t index, VizScalar value)
{
    store_batch(data, type, index, &value, 1);
}

static double to_double(VizScalar value, VizSampleType type)
{
    if (viz_sample_is_real(type))
        return value.real;
    return type == VIZ_UINT64 ? (double)(uint64_t)value.integer : (double)value.integer;
}

double viz_sample_as_double(const void *data, VizSampleType type, int64_t index)
{
    return to_double(viz_sample_load(data, type, index), type);
}

static int64_t truncate_real(double value, VizSampleType type)
{
    if (value <= (double)integer_ranges[type].least)
        return integer_ranges[type].least;
    if (value >= (double)integer_ranges[type].greatest)
        return (int64_t)integer_ranges[type].greatest;
    if (isnan(value))
        return 0;
    return type == VIZ_UINT64 ? (int64_t)(uint64_t)value : (int64_t)value;
}

static int64_t saturate_integer(int64_t value, VizSampleType from_type, VizSampleType type)
{
    if (value < 0 && from_type != VIZ_UINT64)
        return value < integer_ranges[type].least ? integer_ranges[type].least : value;
    return (uint64_t)value > integer_ranges[type].greatest ? (int64_t)integer_ranges[type].greatest : value;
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
        if (viz_sample_is_real(to_type)) {
            for (int i = 0; i < size; i++)
                values[i].real = to_double(values[i], from_type);
        } else if (viz_sample_is_real(from_type)) {
            for (int i = 0; i < size; i++)
                values[i].integer = truncate_real(values[i].real, to_type);
        }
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
        if (viz_sample_is_real(from_type)) {
            for (int i = 0; i < size; i++) {
                double scaled = values[i].real * scale;
                values[i].integer = truncate_real(rint(from_type == VIZ_FLOAT ? (float)scaled : scaled), to_type);
            }
        } else {
            for (int i = 0; i < size; i++)
                values[i].integer = saturate_integer(values[i].integer, from_type, to_type);
        }
        store_batch(to, to_type, first, values, size);
    }
}
