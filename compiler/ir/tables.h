/* A table is a sequence of structs as a port or a file. Memory has an array for each member, and a file has a column
 * for each number. */
#pragma once
#include "ir/module.h"

typedef struct {
    const char *name;
    int member, component;
} TableColumn;

typedef struct {
    Ports members; /* plain sequences, named TABLE.MEMBER, in the table's slots */
    LIST(TableColumn) columns;
} TableLayout;

bool is_table(const Type *type);
/* It is empty if the port is no table. */
TableLayout table_layout(const Port *port);
/* The ports, and then the members of each table among them. The runtime numbers them so. */
Ports with_members(Ports ports);
