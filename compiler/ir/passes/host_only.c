/* Refuses what only the host can do, if it is still in a kernel once uniform work has left it. */
#include "ir/passes/passes.h"
#include "support/diagnostics.h"

static void check_data(Node *node, void *unused)
{
    (void)unused;
    bool has_data = node->type->kind == TYPE_IMAGE || node->type == type_mesh;
    FOR_NODES (value, node->target ? node->operands : NO_VALUES)
        has_data |= value->type->kind == TYPE_IMAGE || value->type == type_mesh;
    if ((has_data || op_has(node->op, HOST)) && enclosing(node->parent, OP_LAUNCH) && !error_count())
        report_error(
            node->span,
            "a mesh, an image or a file must be the same for every strand or element, and this one may not be; "
            "choose it in a global, or choose between values read from each");
}

void require_host_data(Module *module)
{
    visit_module(module, check_data, NULL);
}

static void check_string(Node *node, void *unused)
{
    (void)unused;
    if ((node->op == OP_FORMAT || node->op == OP_JOIN) && enclosing(node->parent, OP_LAUNCH) && !error_count())
        report_error(node->span,
                     "a strand or a sample of an image cannot make a string of its own, except to print it; "
                     "make the strings in a global or in `main`, and pick one by its index");
}

void require_host_strings(Module *module)
{
    visit_module(module, check_string, NULL);
}
