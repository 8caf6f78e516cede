/* Passes over a mesh's ids, and those that carry one of its fields over to another mesh. */
#pragma once
#include "data/samples.h"
#include "passes/pass.h"

#define VIZ_MESH_PASSES(X) X(count_stray_ids) X(compare_rows) X(take_field) X(blend_field) X(average_field)

/* Tallies the ids that are negative, or not below the bound. */
typedef struct {
    const int32_t *ids;
    uint32_t bound;
} VizPass_count_stray_ids;

VIZ_PASS(count_stray_ids)
{
    int32_t strays = 0;
    VIZ_EACH (i) {
        strays += (uint32_t)pass->ids[i] >= pass->bound;
    }
    viz_tally(stretch, 0, strays);
}

enum { VIZ_WORD_BITS = 64 };

/* As viz_mesh_signs, with an index for each word. */
typedef struct {
    uint64_t *high, *unknown;
    const void *values, *level;
    VizSampleType type, level_type;
    int32_t row_length, words_in_row;
} VizPass_compare_rows;

enum { VIZ_HIGH_BIT, VIZ_UNKNOWN_BIT };

VIZ_INLINE void viz_compare_as_floats(uint8_t *flags, int count, const void *values, VizSampleType type, float level)
{
    bool may_be_nan = viz_sample_is_real(type);
    for (int k = 0; k < count; k++) {
        float value = viz_sample_as_float(values, type, k);
        flags[k] = (uint8_t)((value >= level) << VIZ_HIGH_BIT | (may_be_nan && value != value) << VIZ_UNKNOWN_BIT);
    }
}

/* Each type gets a loop of its own, which the C compiler vectorises. */
VIZ_INLINE void viz_compare(uint8_t *flags, int count, const void *values, const VizPass_compare_rows *pass)
{
    if (pass->level_type == VIZ_FLOAT) {
        switch (pass->type) {
#define VIZ_COMPARE_CASE(name, Type) \
    case name: \
        viz_compare_as_floats(flags, count, values, name, *(const float *)pass->level); \
        return;
            VIZ_SAMPLE_TYPES(VIZ_COMPARE_CASE)
        }
    }
    for (int k = 0; k < count; k++) {
        double value = viz_sample_as_double(values, pass->type, k), level = *(const double *)pass->level;
        flags[k] = (uint8_t)((value >= level) << VIZ_HIGH_BIT | (value != value) << VIZ_UNKNOWN_BIT);
    }
}

/* One bit from each flag. The product moves those of eight bytes into its top byte. */
VIZ_INLINE uint64_t viz_packed_flags(const uint64_t *flags, int bit)
{
    uint64_t word = 0;
    for (int k = 0; k < VIZ_WORD_BITS / 8; k++)
        word |= (flags[k] >> bit & 0x0101010101010101U) * 0x0102040810204080U >> 56 << 8 * k;
    return word;
}

VIZ_PASS(compare_rows)
{
    size_t bytes = viz_sample_bytes(pass->type);
    VIZ_EACH (i) {
        int32_t row = (int32_t)i / pass->words_in_row, x = (int32_t)i % pass->words_in_row * (VIZ_WORD_BITS - 1);
        int count = pass->row_length - x < VIZ_WORD_BITS ? pass->row_length - x : VIZ_WORD_BITS;
        size_t first = (size_t)row * (size_t)pass->row_length + (size_t)x;
        const char *values = (const char *)pass->values + first * bytes;
        uint64_t flags[VIZ_WORD_BITS / 8] = {0};
        viz_compare((uint8_t *)flags, count, values, pass);
        pass->high[i] = viz_packed_flags(flags, VIZ_HIGH_BIT);
        pass->unknown[i] = !viz_sample_is_real(pass->type) ? 0 : viz_packed_flags(flags, VIZ_UNKNOWN_BIT);
    }
}

/* The three that follow make each element of `to` from the elements of `from` that `places` names, by the rules of
 * viz_mesh_gathered, viz_mesh_blended and viz_mesh_averaged. */
typedef struct {
    void *to;
    const void *from;
    VizSampleType type;
    int width;
    const int32_t *places;
    int terms;         /* how many places an element has, if it is blended */
    const void *extra; /* the weights, or else where each element's places start */
    VizSampleType extra_type;
} VizFieldMap;

typedef VizFieldMap VizPass_take_field, VizPass_blend_field, VizPass_average_field;

VIZ_INLINE void viz_take_sized(const VizFieldMap *map, VizStretch stretch, size_t bytes)
{
    VIZ_EACH (i) {
#ifndef VIZ_ON_DEVICE
        enum { AHEAD = 96 };
        if (i + AHEAD < stretch.end)
            __builtin_prefetch((const char *)map->from + map->places[i + AHEAD] * (int64_t)bytes);
#endif
        char *to = (char *)map->to + (size_t)i * bytes;
        if (map->places[i] >= 0)
            viz_copy_bytes(to, (const char *)map->from + (size_t)map->places[i] * bytes, bytes);
        else
            for (size_t at = 0; at < bytes; at++)
                to[at] = 0;
    }
}

/* The common sizes get loops of their own. */
VIZ_PASS(take_field)
{
    size_t bytes = viz_sample_bytes(pass->type) * (size_t)pass->width;
    if (bytes == 1)
        viz_take_sized(pass, stretch, 1);
    else if (bytes == sizeof(int16_t))
        viz_take_sized(pass, stretch, sizeof(int16_t));
    else if (bytes == sizeof(float))
        viz_take_sized(pass, stretch, sizeof(float));
    else if (bytes == sizeof(double))
        viz_take_sized(pass, stretch, sizeof(double));
    else if (bytes == 3 * sizeof(float))
        viz_take_sized(pass, stretch, 3 * sizeof(float));
    else
        viz_take_sized(pass, stretch, bytes);
}

VIZ_INLINE void viz_store_nearest(void *to, VizSampleType type, int64_t index, double number)
{
    VizScalar value;
    value.real = number;
    viz_sample_store(to, type, index, viz_sample_is_real(type) ? value : viz_rounded(value, VIZ_DOUBLE, type, 1));
}

VIZ_INLINE double viz_blend_number(const VizFieldMap *map, int64_t element, int component)
{
    const int32_t *ends = map->places + element * map->terms;
    double sum = 0, rest = 1;
    if (ends[0] < 0)
        return 0;
    for (int k = 1; k < map->terms; k++) {
        double weight = viz_sample_as_double(map->extra, map->extra_type, element * (map->terms - 1) + k - 1);
        if (weight != 0)
            sum += weight * viz_sample_as_double(map->from, map->type, (int64_t)ends[k] * map->width + component);
        rest -= weight;
    }
    return rest == 0
               ? sum
               : sum + rest * viz_sample_as_double(map->from, map->type, (int64_t)ends[0] * map->width + component);
}

/* The CPU asks for the values of a later element, since the places may lie anywhere. */
VIZ_INLINE void viz_blend_ahead(const VizFieldMap *map, int64_t element, int64_t end)
{
#ifndef VIZ_ON_DEVICE
    enum { AHEAD = 16 };
    int64_t bytes = (int64_t)viz_sample_bytes(map->type) * map->width;
    for (int k = 0; k < map->terms && element + AHEAD < end; k++) {
        int32_t place = map->places[(element + AHEAD) * map->terms + k];
        __builtin_prefetch((const char *)map->from + (place < 0 ? 0 : place) * bytes);
    }
#else
    (void)map, (void)element, (void)end;
#endif
}

VIZ_INLINE void viz_blend_typed(VizFieldMap map, VizStretch stretch, VizSampleType type, VizSampleType weight_type,
                                int terms)
{
    map.type = type;
    map.extra_type = weight_type;
    map.terms = terms;
    VIZ_EACH (i) {
        viz_blend_ahead(&map, i, stretch.end);
        for (int component = 0; component < map.width; component++)
            viz_store_nearest(map.to, type, i * map.width + component, viz_blend_number(&map, i, component));
    }
}

/* Floats get loops of their own, and so do points on edges. */
VIZ_PASS(blend_field)
{
    if (pass->type != VIZ_FLOAT || pass->extra_type != VIZ_FLOAT)
        viz_blend_typed(*pass, stretch, pass->type, pass->extra_type, pass->terms);
    else if (pass->terms == 2)
        viz_blend_typed(*pass, stretch, VIZ_FLOAT, VIZ_FLOAT, 2);
    else
        viz_blend_typed(*pass, stretch, VIZ_FLOAT, VIZ_FLOAT, pass->terms);
}

VIZ_PASS(average_field)
{
    const int32_t *starts = (const int32_t *)pass->extra;
    VIZ_EACH (i) {
        for (int component = 0; component < pass->width; component++) {
            double sum = 0;
            for (int32_t k = starts[i]; k < starts[i + 1]; k++)
                sum += viz_sample_as_double(pass->from, pass->type, (int64_t)pass->places[k] * pass->width + component);
            viz_store_nearest(pass->to, pass->type, i * pass->width + component, sum / (starts[i + 1] - starts[i]));
        }
    }
}
