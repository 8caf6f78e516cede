/* Reading samples by the border rule. The loops are written once, and inlined for each pair of stored and real type. */
#include "data/samples.h"
#include "viz/borders.h"
#include <string.h>

enum { MOST_TAPS = 6 };

typedef struct {
    const char *origin;
    VizSampleType type;
    void *out;
    bool is_double;
} Transfer;

VIZ_INLINE void put_pad(Transfer transfer, int64_t to, double value)
{
    if (transfer.is_double)
        ((double *)transfer.out)[to] = value;
    else
        ((float *)transfer.out)[to] = (float)value;
}

#define VECTOR(Scalar) Scalar __attribute__((vector_size(16)))

/* Four bytes or shorts as floats. Repeating each one and shifting it back takes no instruction beyond the baseline's.
 */
VIZ_INLINE void put_four_narrow(const void *numbers, size_t size, bool is_signed, float *out)
{
    uint64_t stored = 0;
    memcpy(&stored, numbers, 4 * size);
    VECTOR(uint8_t) bytes = (VECTOR(uint8_t))(VECTOR(uint64_t)){stored};
    if (size == 1)
        bytes = __builtin_shufflevector(bytes, bytes, 0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7);
    VECTOR(uint16_t) shorts = (VECTOR(uint16_t))bytes;
    VECTOR(uint32_t) words = (VECTOR(uint32_t))__builtin_shufflevector(shorts, shorts, 0, 0, 1, 1, 2, 2, 3, 3);
    int spare_bits = 32 - 8 * (int)size;
    VECTOR(int32_t) whole = is_signed ? (VECTOR(int32_t))words >> spare_bits : (VECTOR(int32_t))(words >> spare_bits);
    VECTOR(float) floats = __builtin_convertvector(whole, VECTOR(float));
    memcpy(out, &floats, sizeof floats);
}

/* With a constant count, the loads and then the stores become single vector instructions. */
VIZ_INLINE void put_few(Transfer transfer, int64_t to, int64_t from, int count)
{
    switch (transfer.type) {
#define PUT(name, Type) \
    case name: { \
        Type numbers[4]; \
        for (int i = 0; i < count; i++) \
            numbers[i] = ((const Type *)transfer.origin)[from + i]; \
        if (count == 4 && sizeof(Type) < sizeof(float) && !transfer.is_double) { \
            put_four_narrow(numbers, sizeof(Type), (Type)-1 < 1, (float *)transfer.out + to); \
            break; \
        } \
        for (int i = 0; i < count; i++) \
            if (transfer.is_double) \
                ((double *)transfer.out)[to + i] = (double)numbers[i]; \
            else \
                ((float *)transfer.out)[to + i] = \
                    sizeof(Type) < sizeof(double) ? (float)numbers[i] : (float)(double)numbers[i]; \
        break; \
    }
        VIZ_SAMPLE_TYPES(PUT)
#undef PUT
    }
}

VIZ_INLINE void put_run(Transfer transfer, int64_t to, int64_t from, int64_t count)
{
    int64_t i = 0;
    for (; i + 4 <= count; i += 4)
        put_few(transfer, to + i, from + i, 4);
    if (count & 2) {
        put_few(transfer, to + i, from + i, 2);
        i += 2;
    }
    if (count & 1)
        put_few(transfer, to + i, from + i, 1);
}

/* Where the samples of a probe are: the offset of each row, and of each tap within a row. */
typedef struct {
    const int64_t *rows, *columns;
    int row_count, taps;
    bool rows_are_runs; /* no tap along x is moved by the border rule */
} Stencil;

/* The commonest probes, with a constant count of taps: of scalars, and with no pad. */
VIZ_INLINE void put_scalar_stencil(Transfer transfer, Stencil stencil, int taps)
{
    if (stencil.rows_are_runs) {
        for (int64_t r = 0; r < stencil.row_count; r++)
            put_run(transfer, r * taps, stencil.rows[r] + stencil.columns[0], taps);
        return;
    }
    for (int64_t r = 0; r < stencil.row_count; r++)
        for (int tap = 0; tap < taps; tap++)
            put_few(transfer, r * taps + tap, stencil.rows[r] + stencil.columns[tap], 1);
}

VIZ_INLINE void put_any_stencil(Transfer transfer, const VizWindow *window, Stencil stencil)
{
    int64_t components = window->components, row_length = stencil.taps * components;
    for (int64_t r = 0, to = 0; r < stencil.row_count; r++, to += row_length) {
        int64_t row = stencil.rows[r];
        if (stencil.rows_are_runs && !viz_is_padded(row)) {
            put_run(transfer, to, row + stencil.columns[0], row_length);
            continue;
        }
        for (int64_t tap = 0; tap < stencil.taps; tap++) {
            int64_t from = row + stencil.columns[tap];
            if (viz_is_padded(from)) {
                for (int64_t c = 0; c < components; c++)
                    put_pad(transfer, to + tap * components + c, window->pad[c]);
            } else if (components == 1) {
                put_few(transfer, to + tap, from, 1);
            } else {
                put_run(transfer, to + tap * components, from, components);
            }
        }
    }
}

VIZ_INLINE void put_stencil(Transfer transfer, const VizWindow *window, Stencil stencil)
{
    int scalar_taps = window->components == 1 && window->border != VIZ_PAD ? stencil.taps : 0;
    if (scalar_taps == 2)
        put_scalar_stencil(transfer, stencil, 2);
    else if (scalar_taps == 4)
        put_scalar_stencil(transfer, stencil, 4);
    else
        put_any_stencil(transfer, window, stencil);
}

/* Most probes pass the border on one axis only. */
VIZ_INLINE bool find_offsets(const VizWindow *window, int axis, int64_t first, int taps, int64_t *offsets)
{
    bool is_run = first >= window->box.lo[axis] && first + taps <= window->box.hi[axis];
    for (int tap = 0; tap < taps; tap++)
        offsets[tap] = is_run ? (first + tap) * window->stride[axis] : viz_axis_offset(window, axis, first + tap);
    return is_run;
}

VIZ_INLINE bool find_stencil(const VizWindow *window, const int32_t first[3], int taps, int64_t *columns, int64_t *rows)
{
    int64_t z_offsets[MOST_TAPS];
    rows[0] = 0;
    if (window->dimension > 1)
        find_offsets(window, 1, first[1], taps, rows);
    if (window->dimension > 2) {
        find_offsets(window, 2, first[2], taps, z_offsets);
        for (int z = taps - 1; z >= 0; z--)
            for (int y = 0; y < taps; y++)
                rows[z * taps + y] = z_offsets[z] + rows[y];
    }
    return find_offsets(window, 0, first[0], taps, columns);
}

VIZ_INLINE void fetch(const VizWindow *window, const int32_t first[3], int taps, void *out, bool is_double)
{
    int64_t columns[MOST_TAPS], rows[MOST_TAPS * MOST_TAPS];
    Stencil stencil = {rows, columns, (window->dimension > 1 ? taps : 1) * (window->dimension > 2 ? taps : 1), taps,
                       taps == 2   ? find_stencil(window, first, 2, columns, rows)
                       : taps == 4 ? find_stencil(window, first, 4, columns, rows)
                                   : find_stencil(window, first, taps, columns, rows)};
    switch (window->type) {
#define FETCH(name, Type) \
    case name: \
        put_stencil((Transfer){window->origin, name, out, is_double}, window, stencil); \
        break;
        VIZ_SAMPLE_TYPES(FETCH)
#undef FETCH
    }
}

void viz_fetch_float(const VizWindow *window, const int32_t first[3], int taps, float *out)
{
    fetch(window, first, taps, out, false);
}

void viz_fetch_double(const VizWindow *window, const int32_t first[3], int taps, double *out)
{
    fetch(window, first, taps, out, true);
}

VIZ_INLINE void put_row(Transfer transfer, const VizWindow *window, int64_t x, int64_t row, int component, int count)
{
    int64_t stride = window->components;
    for (int64_t i = 0; i < count;) {
        int64_t run = window->box.hi[0] - (x + i);
        run = run < count - i ? run : count - i;
        if (viz_is_padded(row) || run <= 0 || x + i < window->box.lo[0]) {
            int64_t from = row + viz_axis_offset(window, 0, x + i);
            if (viz_is_padded(from))
                put_pad(transfer, i++, window->pad[component]);
            else
                put_few(transfer, i++, from + component, 1);
        } else if (stride == 1) {
            put_run(transfer, i, row + x + i, run);
            i += run;
        } else {
            for (int64_t end = i + run; i < end; i++)
                put_few(transfer, i, row + (x + i) * stride + component, 1);
        }
    }
}

VIZ_INLINE void fetch_row(const VizWindow *window, int32_t x, int32_t y, int32_t z, int component, int count, void *out,
                          bool is_double)
{
    int64_t row = (window->dimension > 1 ? viz_axis_offset(window, 1, y) : 0) +
                  (window->dimension > 2 ? viz_axis_offset(window, 2, z) : 0);
    switch (window->type) {
#define FETCH(name, Type) \
    case name: \
        put_row((Transfer){window->origin, name, out, is_double}, window, x, row, component, count); \
        break;
        VIZ_SAMPLE_TYPES(FETCH)
#undef FETCH
    }
}

void viz_fetch_row_float(const VizWindow *window, int32_t x, int32_t y, int32_t z, int component, int count, float *out)
{
    fetch_row(window, x, y, z, component, count, out, false);
}

void viz_fetch_row_double(const VizWindow *window, int32_t x, int32_t y, int32_t z, int component, int count,
                          double *out)
{
    fetch_row(window, x, y, z, component, count, out, true);
}
