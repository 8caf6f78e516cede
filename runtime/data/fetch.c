/* Reading samples by the border rule. The loops are written once, and inlined for each pair of stored and real type. */
#include "data/samples.h"
#include "viz/borders.h"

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

/* With a constant count, the loads and then the stores become single vector instructions. */
VIZ_INLINE void put_few(Transfer transfer, int64_t to, int64_t from, int count)
{
    switch (transfer.type) {
#define PUT(name, Type) \
    case name: { \
        Type numbers[4]; \
        for (int i = 0; i < count; i++) \
            numbers[i] = ((const Type *)transfer.origin)[from + i]; \
        for (int i = 0; i < count; i++) \
            if (transfer.is_double) \
                ((double *)transfer.out)[to + i] = (double)numbers[i]; \
            else \
                ((float *)transfer.out)[to + i] = (float)(double)numbers[i]; \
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
        if (stencil.rows_are_runs && row >= 0) {
            put_run(transfer, to, row + stencil.columns[0], row_length);
            continue;
        }
        for (int64_t tap = 0; tap < stencil.taps; tap++) {
            int64_t from = row + stencil.columns[tap];
            if (from < 0) {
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

static inline bool holds_run(const VizWindow *window, int64_t x, int count)
{
    return x >= window->box.lo[0] && x + count <= window->box.hi[0];
}

VIZ_INLINE void fetch(const VizWindow *window, const int32_t first[3], int taps, void *out, bool is_double)
{
    int y_taps = window->dimension > 1 ? taps : 1, z_taps = window->dimension > 2 ? taps : 1;
    int64_t columns[taps], y_offsets[y_taps], rows[y_taps * z_taps];
    Stencil stencil = {rows, columns, y_taps * z_taps, taps, holds_run(window, first[0], taps)};
    for (int x = 0; x < taps; x++)
        columns[x] = viz_axis_offset(window, 0, first[0] + x);
    for (int y = 0; y < y_taps; y++)
        y_offsets[y] = window->dimension > 1 ? viz_axis_offset(window, 1, first[1] + y) : 0;
    for (int z = 0; z < z_taps; z++) {
        int64_t z_offset = window->dimension > 2 ? viz_axis_offset(window, 2, first[2] + z) : 0;
        for (int y = 0; y < y_taps; y++)
            rows[z * y_taps + y] = z_offset + y_offsets[y];
    }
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
        if (row < 0 || run <= 0 || x + i < window->box.lo[0]) {
            int64_t from = row + viz_axis_offset(window, 0, x + i);
            if (from < 0)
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
