/* Assignment to an element of a dynamic sequence, which is a value. It takes the sequence for its own and then writes
 * in place. A loop through which nothing else can come to hold the sequence does the taking once, before it starts. */
#include "ir/lower/lowering.h"

typedef struct {
    Lowering *lowering;
    const Cell *cell;
    bool found;
} Search;

/* Whether an expression's value may share memory with the cell's. */
static bool may_hold(const Search *search, const Expr *expr)
{
    if (!expr || (!has_handles(expr->type) && expr->type->kind != TYPE_FIELD))
        return false;
    if (expr->kind == EXPR_VARIABLE)
        return cell_of(search->lowering, expr->variable) == search->cell ||
               (search->cell->is_global && expr->variable->kind == VARIABLE_GLOBAL && expr->type->kind == TYPE_FIELD);
    bool holds = search->cell->is_global && (expr->kind == EXPR_CALL || expr->kind == EXPR_FIELD_FUNCTION);
    for (int i = 0; i < expr->operands.count; i++)
        holds |= expr->kind == EXPR_FIELD_FUNCTION || may_hold(search, expr->operands.items[i]);
    return holds;
}

static void note_sharing(const Stmt *stmt, void *context)
{
    Search *search = context;
    search->found |= stmt->kind == STMT_DECLARE && may_hold(search, stmt->variable->initial);
    for (int i = 0; i < stmt->operands.count && stmt->kind != STMT_PRINT; i++)
        search->found |= may_hold(search, stmt->operands.items[i]);
}

static Node *own(Lowering *l, Node *sequence)
{
    return build(l->builder, OP_OWN, sequence->type, VALUES(sequence), NO_ATTRIBUTES);
}

/* A callee's variable may hold the same sequence, but only as a copy. */
static bool writes_in_place(const Lowering *l, const Cell *cell)
{
    return cell->value == cell->taken && values_find(l->written, cell->value) >= 0;
}

/* The cell keeps its node, so set_cell() cannot tell that the global fields are out of date. */
static void note_change(Lowering *l, const Cell *cell)
{
    l->globals_version += cell->is_global;
}

Cells begin_writing(Lowering *l, const Stmt *body, Cells assigned, bool is_trusted)
{
    Cells others = {0};
    for (int i = 0; i < assigned.count; i++) {
        Cell *cell = assigned.items[i];
        if (writes_in_place(l, cell)) {
            note_change(l, cell);
            continue;
        }
        Search search = {l, cell, cell->value->type->kind != TYPE_SEQUENCE};
        if (!is_trusted && !search.found)
            survey_statement(&(Survey){.statement = note_sharing, .context = &search}, body);
        if (search.found) {
            PUSH(others, cell);
        } else {
            cell->taken = own(l, cell->value);
            set_cell(l, cell, cell->taken);
            l->written = values_join(l->written, VALUES(cell->value));
        }
    }
    return others;
}

Node *write_element(Lowering *l, const Cell *holder, Node *sequence, Node *index, Node *element)
{
    if (holder && writes_in_place(l, holder))
        note_change(l, holder);
    else
        sequence = own(l, sequence);
    build(l->builder, OP_POKE, type_void, VALUES(sequence, index, element), NO_ATTRIBUTES);
    return sequence;
}

Node *unchanging(Lowering *l, Node *sequence)
{
    if (!l->written.count)
        return sequence;
    return build(l->builder, OP_SLICE, sequence->type, VALUES(sequence, integer(l, 0), length_of(l, sequence)),
                 NO_ATTRIBUTES);
}
