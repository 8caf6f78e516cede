/* The C function for a bundle of probes: one separable contraction for all its derivatives and components.
 *
 * A row of taps is consecutive in memory. So one lane after another sums its rows over z and then y, a few numbers at a
 * time, with that lane's weights. One transposition then brings the sums across the lanes, for the sum over x. */
#include "codegen/emitter.h"
#include <string.h>

enum { QUAD = 4, X = 0, Y = 1, Z = 2 };

typedef struct {
    int y, z;
} Orders;

typedef struct {
    Emitter *e;
    const Bundle *bundle;
    const Kernel *kernel;
    int dimension, taps, components;
    LIST(Orders) sums; /* the derivatives in y and z that are needed */
    int quad_count;    /* in a row */
    bool *is_needed;   /* by quad */
} Probe;

static int taps_along(const Probe *p, int axis)
{
    return axis < p->dimension ? p->taps : 1;
}

static int sum_number(Probe *p, const int *orders)
{
    for (int i = 0; i < p->sums.count; i++)
        if (p->sums.items[i].y == orders[Y] && p->sums.items[i].z == orders[Z])
            return i;
    PUSH(p->sums, (Orders){orders[Y], orders[Z]});
    return p->sums.count - 1;
}

/* Whether this is the first member of the bundle with its order along an axis. */
static bool introduces_order(const Probe *p, int member, int axis)
{
    for (int i = 0; i < member; i++)
        if (p->bundle->items[i].orders[axis] == p->bundle->items[member].orders[axis])
            return false;
    return true;
}

static const char *polynomial(const Probe *p, int axis, int order, int tap)
{
    const Module *module = p->e->unit->module;
    double coefficients[MAX_DEGREE + 1];
    kernel_tap_polynomial(p->kernel, tap, order, coefficients);
    int power = p->kernel->degree - order;
    const char *sum = arena_format("vreal_splat(%s)", real_literal(module, coefficients[power]));
    while (--power >= 0)
        if (coefficients[power] == 0)
            sum = arena_format("%s * %c", sum, 'x' + axis);
        else
            sum = arena_format("vreal_fma(%s, %c, vreal_splat(%s))", sum, 'x' + axis,
                               real_literal(module, coefficients[power]));
    return sum;
}

/* wx0[t] is the weight of tap t along x, for order 0. */
static void emit_weights(const Probe *p, int axis)
{
    for (int i = 0; i < p->bundle->count; i++) {
        if (!introduces_order(p, i, axis))
            continue;
        int order = p->bundle->items[i].orders[axis];
        line(p->e, "vreal w%c%d[%d];", 'x' + axis, order, p->taps);
        for (int tap = 0; tap < p->taps; tap++)
            line(p->e, "w%c%d[%d] = %s;", 'x' + axis, order, tap, polynomial(p, axis, order, tap));
    }
}

/* One term of a weighted sum into `total`. Along an axis that is not there, the sum is its one term. */
static void emit_term(const Probe *p, const char *piece, const char *total, const char *term, int axis, int order,
                      int tap)
{
    const char *weight = arena_format("((real *)&w%c%d[%d])[lane]", 'x' + axis, order, tap);
    if (axis >= p->dimension)
        line(p->e, "%s = %s; \\", total, term);
    else if (tap == 0)
        line(p->e, "%s = %s_scale(%s, %s); \\", total, piece, term, weight);
    else
        line(p->e, "%s = %s_fma(%s, %s, %s); \\", total, piece, term, weight, total);
}

static void emit_piece(const Probe *p, int first_quad, int quads)
{
    Emitter *e = p->e;
    const char *piece = quads == 1 ? "quad" : "oct";
    line(e, "{ \\");
    e->indent++;
    line(e, "%s row, line[%d], sum[%d]; \\", piece, MAX_DEGREE + 1, p->sums.count);
    for (int y = 0; y < taps_along(p, Y); y++) {
        for (int z = 0; z < taps_along(p, Z); z++) {
            line(e, "row = %s_load_##Sample(p + %d * rows.slice + %d * rows.row + %d); \\", piece, z, y,
                 QUAD * first_quad);
            for (int i = 0; i < p->bundle->count; i++) {
                int order = p->bundle->items[i].orders[Z];
                if (introduces_order(p, i, Z))
                    emit_term(p, piece, arena_format("line[%d]", order), "row", Z, order, z);
            }
        }
        for (int i = 0; i < p->sums.count; i++)
            emit_term(p, piece, arena_format("sum[%d]", i), arena_format("line[%d]", p->sums.items[i].z), Y,
                      p->sums.items[i].y, y);
    }
    for (int i = 0; i < p->sums.count; i++)
        for (int half = 0; half < quads; half++)
            line(e, "sums[%d][%d][lane] = %s; \\", i, first_quad + half,
                 quads == 1 ? arena_format("sum[%d]", i) : arena_format("oct_half(sum[%d], %d)", i, half));
    e->indent--;
    line(e, "} \\");
}

static void emit_row_sums(const Probe *p)
{
    Emitter *e = p->e;
    line(e, "quad sums[%d][%d][VIZ_LANES];", p->sums.count, p->quad_count);
    line(e, "if (VIZ_LANES > 1 && vbool_bits(mask) != VIZ_FULL)");
    line(e, "    VIZ_LIBC(memset)(sums, 0, sizeof sums);");
    text_append(&e->text, "#define SUMS(Sample) \\\n");
    for (int quad = 0; quad < p->quad_count; quad++) {
        if (!p->is_needed[quad])
            continue;
        bool is_pair = quad + 1 < p->quad_count && p->is_needed[quad + 1];
        emit_piece(p, quad, 1 + is_pair);
        quad += is_pair;
    }
    text_append(&e->text, "\n");
    line(e, "VIZ_SUM_ROWS(SUMS, image, mask, position, %d, %d, %d);", p->dimension, p->taps, p->components);
    text_append(&e->text, "#undef SUMS\n");
}

static void emit_final_sums(Probe *p)
{
    Emitter *e = p->e;
    line(e, "vreal row[%d];", QUAD * p->quad_count);
    for (int sum = 0; sum < p->sums.count; sum++) {
        for (int quad = 0; quad < p->quad_count; quad++)
            if (p->is_needed[quad])
                line(e, "viz_spread(sums[%d][%d], row + %d);", sum, quad, QUAD * quad);
        for (int i = 0; i < p->bundle->count; i++) {
            const Attributes *member = &p->bundle->items[i];
            if (sum_number(p, member->orders) != sum)
                continue;
            const char *total = arena_format("row[%d] * wx%d[0]", member->component, member->orders[X]);
            for (int tap = 1; tap < p->taps; tap++)
                total = arena_format("vreal_fma(row[%d], wx%d[%d], %s)", tap * p->components + member->component,
                                     member->orders[X], tap, total);
            line(e, "out[%d] = %s;", i, total);
        }
    }
}

/* The sum over the axes up to `axis`, of the corners from `first` on. */
static const char *corner_sum(const Probe *p, const int *orders, int axis, int first)
{
    if (axis < 0)
        return arena_format("corners[%d]", first);
    const char *weights = arena_format("w%c%d", 'x' + axis, orders[axis]);
    return arena_format("vreal_fma(%s, %s[1], %s * %s[0])", corner_sum(p, orders, axis - 1, first + (1 << axis)),
                        weights, corner_sum(p, orders, axis - 1, first), weights);
}

static void emit_linear_sums(const Probe *p)
{
    line(p->e, "vreal corners[%d];", 1 << p->dimension);
    line(p->e, "viz_load_corners(image, mask, position, %d, corners);", p->dimension);
    for (int axis = X; axis < p->dimension; axis++)
        emit_weights(p, axis);
    for (int i = 0; i < p->bundle->count; i++)
        line(p->e, "out[%d] = %s;", i, corner_sum(p, p->bundle->items[i].orders, p->dimension - 1, 0));
}

static void emit_body(Probe *p)
{
    Text position = {0};
    for (int axis = 0; axis < MAX_DIMENSION; axis++)
        add_item(&position, "%c", 'x' + (axis < p->dimension ? axis : X));
    line(p->e, "const vreal position[] = {%s};", text_string(&position));
    for (int axis = 0; axis < p->dimension; axis++)
        line(p->e, "%c -= vreal_floor(%c);", 'x' + axis, 'x' + axis);
    if (p->taps == 2 && p->components == 1) {
        emit_linear_sums(p);
        return;
    }
    for (int axis = Y; axis < p->dimension; axis++)
        emit_weights(p, axis);
    emit_row_sums(p);
    emit_weights(p, X);
    emit_final_sums(p);
}

const char *probe_function(Unit *unit, const Node *probes)
{
    const Type *image = operand(probes, 0)->type;
    Emitter e = {.unit = unit, .indent = 1};
    Probe p = {
        .e = &e, .bundle = probes->attributes.data, .dimension = image->dimension, .components = element_width(image)};
    p.kernel = p.bundle->items[0].data;
    p.taps = 2 * p.kernel->support;
    p.quad_count = (p.taps * p.components + QUAD - 1) / QUAD;
    p.is_needed = NEW_ARRAY(bool, p.quad_count);
    for (int i = 0; i < p.bundle->count; i++) {
        sum_number(&p, p.bundle->items[i].orders);
        for (int tap = 0; tap < p.taps; tap++)
            p.is_needed[(tap * p.components + p.bundle->items[i].component) / QUAD] = true;
    }
    emit_body(&p);

    void **name = table_slot(&unit->probe_names, e.text.data, e.text.length);
    if (!*name) {
        static const char *const positions[] = {"vreal x", "vreal x, vreal y", "vreal x, vreal y, vreal z"};
        *name = arena_format("probe%d_%s", ++unit->probe_count, p.kernel->name);
        const char *head = arena_format("void %s(const VizView *image, vbool mask, %s, vreal *out)", (char *)*name,
                                        positions[p.dimension - 1]);
        const char *function = arena_format("%s\n{\n%s}\n", head, text_string(&e.text));
        /* A call costs a large probe little, and its loops would make the kernel slow to compile. */
        if (p.dimension == 3 && p.taps > 2 && unit->module->target == TARGET_CPU) {
            text_append(&unit->shared_code, "VIZ_ACROSS_SHARES __attribute__((noinline)) %s;\n", head);
            add_to_a_share(unit, &unit->shared_code, function, WEIGHT_OF_PROBES);
        } else {
            text_append(&unit->shared_code, "static VIZ_DEVICE %s\n", function);
        }
    }
    return *name;
}
