#include "ir/strings.h"
#include "support/diagnostics.h"

static void check_node(Node *node, void *unused)
{
    (void)unused;
    if ((node->op == OP_FORMAT || node->op == OP_JOIN) && enclosing(node->parent, OP_LAUNCH) && !error_count())
        report_error(node->span,
                     "a strand or a sample of an image cannot make a string of its own, except to print it; "
                     "make the strings in a global or in `main`, and pick one by its index");
}

void require_host_strings(Module *module)
{
    visit_module(module, check_node, NULL);
}
