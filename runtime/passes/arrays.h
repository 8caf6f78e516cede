/* Passes over plain arrays. */
#pragma once
#include "data/samples.h"
#include "passes/pass.h"
#include "viz/results.h"

#define VIZ_ARRAY_PASSES(X) \
    X(gather) X(number) X(invert) X(flag) X(select) X(convert) X(fold) X(code_keys) X(count_keys)

/* A copy of a dense array, whose elements are then `stride` bytes apart. */
typedef struct {
    void *to;
    const void *from;
    size_t element_bytes, stride;
} VizMove;

enum { VIZ_MOST_MOVES = 16 };

/* In each move, element i comes from place `order[i]`, or from place i if `order` is NULL. */
typedef struct {
    const int32_t *order;
    int move_count;
    VizMove moves[VIZ_MOST_MOVES];
} VizPass_gather;

/* Inlined with a constant size, the copy is one instruction. */
VIZ_INLINE void viz_move_sized(VizMove move, const int32_t *order, VizStretch stretch, size_t bytes)
{
    const char *from = (const char *)move.from;
    VIZ_EACH (i) {
#ifndef VIZ_ON_DEVICE
        /* A nearly sorted order misses the cache too seldom for the CPU to overlap the misses by itself. */
        enum { AHEAD = 256 };
        if (order && i < stretch.end - AHEAD)
            __builtin_prefetch(from + (size_t)order[i + AHEAD] * bytes);
#endif
        viz_copy_bytes((char *)move.to + (size_t)i * move.stride, from + (size_t)(order ? order[i] : i) * bytes, bytes);
    }
}

VIZ_PASS(gather)
{
    for (int m = 0; m < pass->move_count; m++) {
        VizMove move = pass->moves[m];
        if (!pass->order && move.stride == move.element_bytes && stretch.step == 1) {
            size_t offset = (size_t)stretch.begin * move.stride;
            viz_copy_bytes((char *)move.to + offset, (const char *)move.from + offset,
                           (size_t)(stretch.end - stretch.begin) * move.stride);
        } else if (move.element_bytes == sizeof(uint8_t)) {
            viz_move_sized(move, pass->order, stretch, sizeof(uint8_t));
        } else if (move.element_bytes == sizeof(uint32_t)) {
            viz_move_sized(move, pass->order, stretch, sizeof(uint32_t));
        } else if (move.element_bytes == sizeof(uint64_t)) {
            viz_move_sized(move, pass->order, stretch, sizeof(uint64_t));
        } else {
            viz_move_sized(move, pass->order, stretch, move.element_bytes);
        }
    }
}

/* From `first` on, each number becomes its own place. */
typedef struct {
    int32_t *numbers;
    int64_t first;
} VizPass_number;

VIZ_PASS(number)
{
    VIZ_EACH (i)
        pass->numbers[pass->first + i] = (int32_t)(pass->first + i);
}

/* The inverse of a permutation, which is the identity if it is NULL. */
typedef struct {
    const int32_t *permutation;
    int32_t *inverse;
} VizPass_invert;

VIZ_PASS(invert)
{
    VIZ_EACH (i)
        pass->inverse[pass->permutation ? pass->permutation[i] : i] = (int32_t)i;
}

/* The two halves of viz_select, with a sum of the flags between them. */
typedef struct {
    const uint8_t *codes;
    unsigned set;
    const int32_t *order;
    int32_t *flags, *places;
} VizPass_flag, VizPass_select;

VIZ_PASS(flag)
{
    VIZ_EACH (i)
        pass->flags[i] = (int32_t)(pass->set >> pass->codes[pass->order ? pass->order[i] : i] & 1U);
}

VIZ_PASS(select)
{
    VIZ_EACH (i) {
        int32_t before = i > 0 ? pass->flags[i - 1] : 0;
        if (pass->flags[i] != before)
            pass->places[before] = pass->order ? pass->order[i] : (int32_t)i;
    }
}

typedef enum { VIZ_AS_CAST, VIZ_AS_ROUNDED, VIZ_AS_BOOL } VizConversion;

/* Makes a dense array, a number at a time, from one with any strides. Axis 0 is that of the components. */
typedef struct {
    void *to;
    const char *from;
    VizSampleType to_type, from_type;
    VizConversion conversion;
    int axis_count;
    int64_t sizes[4], strides[4]; /* in bytes */
} VizPass_convert;

VIZ_INLINE void viz_reals_of(void *to, bool is_double, const void *from, VizSampleType type, VizStretch stretch)
{
    if (is_double)
        VIZ_EACH (i)
            ((double *)to)[i] = viz_to_double(viz_sample_load(from, type, i), type);
    else
        VIZ_EACH (i)
            ((float *)to)[i] = viz_sample_as_float(from, type, i);
}

/* Floats hold all the bounds of bytes and shorts, and all their numbers. */
VIZ_INLINE void viz_narrowed(const VizPass_convert *pass, VizSampleType to_type, VizSampleType from_type,
                             VizStretch stretch)
{
    const float least = (float)viz_least_integer(to_type), greatest = (float)viz_greatest_integer(to_type);
    const float whole = 0x1.8p23F; /* beside which no fraction survives */
    void *to = pass->to;
    const void *from = pass->from;
    VIZ_EACH (i) {
        float number = viz_sample_as_float(from, from_type, i);
        number = number == number ? number : 0;
        number = number > least ? number : least;
        number = number < greatest ? number : greatest;
        int32_t rounded = (int32_t)(number + whole - whole);
        if (to_type == VIZ_UINT8)
            ((uint8_t *)to)[i] = (uint8_t)rounded;
        else
            ((uint16_t *)to)[i] = (uint16_t)rounded;
    }
}

/* False for any but the usual types. A float would round a double twice. */
VIZ_INLINE bool viz_narrows(const VizPass_convert *pass, VizStretch stretch)
{
#define VIZ_NARROW_IF(from, to) \
    if (pass->from_type == (from) && pass->to_type == (to)) { \
        viz_narrowed(pass, to, from, stretch); \
        return true; \
    }
#define VIZ_NARROW_FROM(from) \
    VIZ_NARROW_IF(from, VIZ_UINT8) VIZ_NARROW_IF(from, VIZ_INT16) VIZ_NARROW_IF(from, VIZ_UINT16)
    VIZ_NARROW_FROM(VIZ_FLOAT)
    VIZ_NARROW_FROM(VIZ_INT32)
    VIZ_NARROW_FROM(VIZ_INT16)
    VIZ_NARROW_FROM(VIZ_UINT16)
    VIZ_NARROW_FROM(VIZ_UINT8)
    return false;
}

/* Consecutive numbers that become reals, bytes or shorts get a loop for each type. */
VIZ_PASS(convert)
{
    bool is_dense = pass->axis_count == 1 && pass->strides[0] == (int64_t)viz_sample_bytes(pass->from_type);
    if (is_dense && pass->conversion == VIZ_AS_ROUNDED && viz_narrows(pass, stretch))
        return;
    if (is_dense && viz_sample_is_real(pass->to_type) && pass->conversion == VIZ_AS_CAST) {
        switch (pass->from_type) {
#define VIZ_REALS_CASE(name, Type) \
    case name: \
        viz_reals_of(pass->to, pass->to_type == VIZ_DOUBLE, pass->from, name, stretch); \
        return;
            VIZ_SAMPLE_TYPES(VIZ_REALS_CASE)
        }
    }
    VIZ_EACH (i) {
        int64_t rest = i, offset = 0;
        for (int axis = 0; axis < pass->axis_count - 1; rest /= pass->sizes[axis++])
            offset += rest % pass->sizes[axis] * pass->strides[axis];
        VizScalar value =
            viz_sample_load(pass->from + (offset + rest * pass->strides[pass->axis_count - 1]), pass->from_type, 0);
        if (pass->conversion == VIZ_AS_BOOL)
            value.integer = viz_to_double(value, pass->from_type) != 0;
        else if (pass->conversion == VIZ_AS_ROUNDED)
            value = viz_rounded(value, pass->from_type, pass->to_type, 1);
        else if (pass->from_type != pass->to_type)
            value = viz_cast(value, pass->from_type, pass->to_type);
        viz_sample_store(pass->to, pass->to_type, i, value);
    }
}

enum { VIZ_MOST_FOLDS = 32 };

/* Shortens the rows of partial results, of which each reduction has one. */
typedef struct {
    VizScalar *to;
    const VizScalar *from;
    int32_t to_length, from_length;
    VizResult results[VIZ_MOST_FOLDS];
} VizPass_fold;

VIZ_PASS(fold)
{
    VIZ_EACH (i) {
        int32_t row = (int32_t)i / pass->to_length, first = (int32_t)i % pass->to_length;
        const VizResult result = pass->results[row];
        const VizScalar *from = pass->from + (int64_t)row * pass->from_length;
        VizScalar total = from[first];
        for (int32_t next = first + pass->to_length; next < pass->from_length; next += pass->to_length)
            total = viz_reduce_join(&result, total, from[next]);
        pass->to[i] = total;
    }
}

/* The codes of one component of the keys, taken in an order. In the first round it also starts that order. */
typedef struct {
    const void *keys;
    VizSampleType type;
    int width, component;
    bool is_first;
    int32_t *order;
    void *codes;
} VizPass_code_keys;

VIZ_PASS(code_keys)
{
    VIZ_EACH (i) {
        if (pass->is_first)
            pass->order[i] = (int32_t)i;
        uint64_t code =
            viz_key_code(pass->keys, pass->type, (pass->is_first ? i : pass->order[i]) * pass->width + pass->component);
        if (viz_sample_bytes(pass->type) == sizeof code)
            ((uint64_t *)pass->codes)[i] = code;
        else
            ((uint32_t *)pass->codes)[i] = (uint32_t)code;
    }
}

/* Counts each key, and pairs a copy of it with its place. */
typedef struct {
    const uint32_t *keys;
    int32_t *counts;
    uint32_t *copies;
    int32_t *places;
} VizPass_count_keys;

VIZ_PASS(count_keys)
{
    VIZ_EACH (i) {
        uint32_t key = pass->copies[i] = pass->keys[i];
        pass->places[i] = (int32_t)i;
        viz_atomic_increment(&pass->counts[key]);
    }
}
