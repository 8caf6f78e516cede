/* Launches, and how their elements are numbered along axes. */
#include "ir/lower/lowering.h"

Node *axis_extent(Lowering *l, Axis axis)
{
    Builder *b = l->builder;
    Node *extent, *last = axis.last;
    if (is_number(axis.first, 0) && last->op == OP_SUBTRACT && is_number(operand(last, 1), 1)) {
        extent = cast(b, type_long, operand(last, 0));
    } else {
        Node *span = binary(b, OP_SUBTRACT, cast(b, type_long, last), cast(b, type_long, axis.first));
        extent = binary(b, OP_ADD, span, constant_integer(b, type_long, 1));
    }
    return binary(b, OP_MAX, extent, constant_integer(b, type_long, 0));
}

Node *axes_extent(Lowering *l, Axes axes)
{
    Node *extent = constant_integer(l->builder, type_long, 1);
    for (int a = 0; a < axes.count; a++)
        extent = binary(l->builder, OP_MULTIPLY, extent, axis_extent(l, axes.items[a]));
    return extent;
}

Values indices_at(Lowering *l, Axes axes, Node *number)
{
    Builder *b = l->builder;
    Values indices = {0};
    for (int a = 0; a < axes.count; a++) {
        Node *offset = number;
        if (a < axes.count - 1) {
            Node *extent = cast(b, type_int, axis_extent(l, axes.items[a]));
            number = binary(b, OP_DIVIDE, offset, extent);
            offset = binary(b, OP_SUBTRACT, offset, binary(b, OP_MULTIPLY, number, extent));
        }
        PUSH(indices, binary(b, OP_ADD, axes.items[a].first, offset));
    }
    return indices;
}

/* Those that one of a launch's axes runs over. The last takes all that remain. */
static Axes axes_along(Axes axes, int axis)
{
    int count = axis >= axes.count ? 0 : axis == MAX_DIMENSION - 1 ? axes.count - axis : 1;
    return (Axes){count ? axes.items + axis : NULL, count, count};
}

Launch begin_launch(Lowering *l, Axes axes, Attributes attributes)
{
    Builder *b = l->builder;
    refresh_fields(l);
    int used = axes.count < MAX_DIMENSION ? axes.count : MAX_DIMENSION;
    Values extents = {0};
    for (int a = 0; a < MAX_DIMENSION; a++)
        PUSH(extents, axes_extent(l, axes_along(axes, a)));
    attributes.integer = used;
    Launch launch = {.construct = open_construct(b, OP_LAUNCH, type_void, extents, attributes)};
    Values place = enter_region(b, launch.construct, value_types(VALUES(integer(l, 0), integer(l, 0), integer(l, 0))));
    l->in_lane = true;

    launch.element = integer(l, 0);
    for (int a = used - 1; a >= 0; a--) {
        Node *before = binary(b, OP_MULTIPLY, launch.element, cast(b, type_int, extents.items[a]));
        launch.element = binary(b, OP_ADD, before, place.items[a]);
    }
    for (int a = 0; a < used; a++)
        launch.indices = values_join(launch.indices, indices_at(l, axes_along(axes, a), place.items[a]));
    return launch;
}

Values end_launch(Lowering *l, const Launch *launch, Values results)
{
    l->in_lane = false;
    build_exit(l->builder, launch->construct, results);
    return close_construct(l->builder, launch->construct);
}
