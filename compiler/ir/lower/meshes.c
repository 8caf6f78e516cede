/* The cells and the points of a mesh as domains. Each has three axes: those of a structured mesh, whose elements so
 * know their indices with no division, or else one long axis and two of size 1. */
#include "ir/meshes.h"
#include "ir/lower/lowering.h"
#include "support/text.h"
#include <string.h>

enum { ON_POINTS, ON_CELLS }; /* as in VizAssociation */

Node *call_mesh(Lowering *l, const char *function, const Type *type, Values operands)
{
    Values arguments = {0};
    FOR_NODES (value, operands)
        PUSH(arguments, value->type->kind == TYPE_SEQUENCE ? unchanging(l, value) : value);
    return build(l->builder, is_handle(type) ? OP_MESH_CALL : OP_MESH_FACT, type, arguments,
                 (Attributes){.data = intern_string(function)});
}

static Node *mesh_of(Lowering *l, Node *elements)
{
    return elements->op == OP_AGGREGATE ? operand(elements, 0) : part(l, type_mesh, elements, 0);
}

static Node *association_of(Lowering *l, const Node *elements)
{
    return integer(l, strcmp(elements->type->element->name, "Cell") == 0 ? ON_CELLS : ON_POINTS);
}

static Node *extent_of(Lowering *l, Node *elements, int axis)
{
    return call_mesh(l, "mesh_extent", type_int,
                     VALUES(mesh_of(l, elements), association_of(l, elements), integer(l, axis)));
}

static Node *layout_of(Lowering *l, Node *elements)
{
    return call_mesh(l, "mesh_layout", type_int, VALUES(mesh_of(l, elements)));
}

static Axes mesh_axes(Lowering *l, Node *elements)
{
    Axes axes = {0};
    for (int a = 0; a < MAX_DIMENSION; a++)
        PUSH(axes, (Axis){integer(l, 0), binary(l->builder, OP_SUBTRACT, extent_of(l, elements, a), integer(l, 1))});
    return axes;
}

Domain mesh_domain(Lowering *l, Node *elements)
{
    Values layouts =
        VALUES(layout_of(l, elements), integer(l, MESH_STRUCTURED), integer(l, MESH_ALIKE), integer(l, MESH_MIXED));
    return (Domain){.kind = DOMAIN_MESH,
                    .element = elements->type->element,
                    .source = elements,
                    .axes = mesh_axes(l, elements),
                    .layout = build(l->builder, OP_VARIANT, type_int, layouts, NO_ATTRIBUTES)};
}

Node *mesh_domain_length(Lowering *l, Node *elements)
{
    return call_mesh(l, "mesh_count", type_int, VALUES(mesh_of(l, elements), association_of(l, elements)));
}

static Node *make_element(Lowering *l, Node *elements, Node *id, Values indices, Node *layout)
{
    Node *index = aggregate(l, type_fixed(type_int, MAX_DIMENSION), indices);
    return aggregate(l, elements->type->element, VALUES(mesh_of(l, elements), id, index, layout));
}

Node *mesh_element(Lowering *l, const Domain *domain, Values indices)
{
    Builder *b = l->builder;
    Node *id = indices.items[MAX_DIMENSION - 1];
    for (int a = MAX_DIMENSION - 2; a >= 0; a--)
        id = binary(b, OP_ADD, binary(b, OP_MULTIPLY, id, extent_of(l, domain->source, a)), indices.items[a]);
    return make_element(l, domain->source, id, indices, domain->layout);
}

Node *numbered_mesh_element(Lowering *l, Node *elements, Node *id)
{
    return make_element(l, elements, id, indices_at(l, mesh_axes(l, elements), id), layout_of(l, elements));
}
