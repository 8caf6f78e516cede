/* A procedure as a C function. It takes its arguments across the lanes, and then all that it uses from outside. */
#include "codegen/emitter.h"

/* Those of the procedures that it calls too. */
static Values outer_values(const Node *procedure)
{
    Values direct = captured_values(procedure), all = {0};
    FOR_NODES (used, direct) {
        Values needed = used->op == OP_PROCEDURE ? outer_values(used) : VALUES(used);
        FOR_NODES (one, needed)
            if (values_find(all, one) < 0 && !is_within(one, procedure))
                PUSH(all, one);
    }
    return all;
}

static void add_parameter(Emitter *e, Text *list, const Node *node)
{
    const char *name = name_value(e, node);
    if (node->type->kind != TYPE_IMAGE) {
        add_item(list, "%s %s", c_type(e, node->type, is_varying(node)), name);
        return;
    }
    add_item(list, "const VizView *%s", name);
    map_put(&e->spellings, node, arena_format("(*%s)", name));
}

/* It returns false after a fault. Once the run is cancelled, it may leave its results as they were. */
void emit_procedure(Emitter *caller, const Node *procedure)
{
    Unit *unit = caller->unit;
    if (map_get(&unit->procedure_names, procedure))
        return;
    Emitter emitter = {.unit = unit, .indent = 1, .launch = caller->launch, .mask = "mask", .is_procedure = true},
            *e = &emitter;
    e->is_on_device = caller->is_on_device;
    const char *name = arena_format("function%d_%s", ++unit->procedure_count, fresh_name(e, procedure->name));
    map_put(&unit->procedure_names, procedure, (char *)name);

    Text parameters = {0};
    if (contains_op(e->launch, OP_LOOP))
        add_item(&parameters, "const VizArguments *arguments");
    add_item(&parameters, "%svbool mask",
             can_fault(e->launch) ? "VizWorker *worker, int64_t element, VizPacketShape shape, " : "");
    Values inputs = values_join(procedure->regions[0]->parameters, outer_values(procedure));
    FOR_NODES (input, inputs)
        add_parameter(e, &parameters, input);
    open_brace(e, "%s", "");
    declare_scouts(e, procedure);
    emit_region(e, procedure->regions[0]);
    Values results = exit_operands(procedure);
    for (int i = 0; i < results.count; i++) {
        add_item(&parameters, "%s *out%d", c_type(e, results.items[i]->type, true), i);
        line(e, "*out%d = %s;", i, across(e, results.items[i]));
    }
    line(e, "return true;");
    close_brace(e);
    if (e->retry)
        line(e, "%s: return false;", e->retry);
    text_append(kernel_code(e), "VIZ_FUNCTION bool %s(%s)\n{\n%s}\n\n", name, text_string(&parameters),
                text_string(&e->text));
}

void emit_call(Emitter *e, const Node *call)
{
    const Node *procedure = operand(call, 0);
    Text arguments = {0};
    if (contains_op(e->launch, OP_LOOP))
        add_item(&arguments, "arguments");
    add_item(&arguments, "%s%s", can_fault(e->launch) ? "worker, element, shape, " : "", e->mask);
    for (int i = 1; i < call->operands.count; i++)
        add_item(&arguments, "%s", across(e, operand(call, i)));
    Values outer = outer_values(procedure);
    FOR_NODES (used, outer)
        add_item(&arguments, "%s%s", used->type->kind == TYPE_IMAGE ? "&" : "", value(e, used));
    for (int i = 0; i < exit_operands(procedure).count; i++)
        add_item(&arguments, "&%s", value(e, call->results.items[i]));
    const char *text =
        arena_format("%s(%s)", (char *)map_get(&e->unit->procedure_names, procedure), text_string(&arguments));
    if (can_fault(e->launch))
        line(e, "if (!%s) goto %s;", text, retry_label(e));
    else
        line(e, "%s;", text);
}
