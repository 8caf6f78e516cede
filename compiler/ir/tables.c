#include "ir/tables.h"
#include "ir/leaves.h"
#include "support/text.h"

bool is_table(const Type *type)
{
    return type->kind == TYPE_SEQUENCE && scalar_type(type)->kind == TYPE_STRUCT;
}

/* `member`, inside the fixed sequences that `outer` has around its struct. */
static const Type *nested_like(const Type *outer, const Type *member)
{
    return outer->kind == TYPE_FIXED ? type_fixed(nested_like(outer->element, member), outer->length) : member;
}

static void add_members(Ports *members, const Type *type, const char *name, int first_slot)
{
    const Type *inner = scalar_type(type);
    if (inner->kind != TYPE_STRUCT)
        PUSH(*members, (Port){.name = name, .type = type_sequence(type), .first = first_slot + members->count});
    for (int i = 0; i < inner->member_count; i++)
        add_members(members, nested_like(type, inner->members[i].type),
                    arena_format("%s.%s", name, inner->members[i].name), first_slot);
}

static void add_columns(TableLayout *layout, const Placement *placements, const Type *type, const char *name)
{
    if (type->kind == TYPE_STRUCT) {
        for (int i = 0; i < type->member_count; i++)
            add_columns(layout, placements, type->members[i].type,
                        arena_format("%s%s%s", name, *name ? "." : "", type->members[i].name));
    } else if (type->kind == TYPE_FIXED || type->rank > 0) {
        const Type *part = type->rank ? type_tensor(type->rank - 1, type->shape + 1) : type->element;
        for (int i = 0; i < (type->rank ? type->shape[0] : type->length); i++)
            add_columns(layout, placements, part, arena_format("%s%s%d", name, *name ? "_" : "", i));
    } else {
        Placement placement = placements[layout->columns.count];
        PUSH(layout->columns, (TableColumn){name, placement.array, placement.component});
    }
}

TableLayout table_layout(const Port *port)
{
    TableLayout layout = {0};
    if (is_table(port->type)) {
        add_members(&layout.members, port->type->element, port->name, port->first);
        add_columns(&layout, element_placements(port->type), port->type->element, "");
    }
    return layout;
}

Ports with_members(Ports ports)
{
    Ports all = {0};
    for (int i = 0; i < ports.count; i++)
        PUSH(all, ports.items[i]);
    for (int i = 0; i < ports.count; i++) {
        Ports members = table_layout(&ports.items[i]).members;
        for (int m = 0; m < members.count; m++)
            PUSH(all, members.items[m]);
    }
    return all;
}
