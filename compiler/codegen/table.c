/* The VizProgram that describes a program to the runtime. */
#include "codegen/emitter.h"
#include "ir/tables.h"

static const char *scalar_kind(const Type *scalar)
{
    if (scalar == type_real)
        return "VIZ_REAL";
    return scalar == type_bool ? "VIZ_BOOL" : scalar == type_string ? "VIZ_STRING" : "VIZ_INTEGER";
}

static void emit_element(Emitter *e, const Port *port)
{
    const Type *type = port->type, *element = is_handle(type) ? type->element : type, *scalar = scalar_type(type);
    const char *kind = type->kind == TYPE_IMAGE      ? "VIZ_IMAGE"
                       : type->kind == TYPE_SEQUENCE ? "VIZ_SEQUENCE"
                                                     : "VIZ_VALUE";
    line(e, " .kind = %s, .scalar = %s, .stored = %s, .width = %d, .rank = %d, .shape = %s, .dimension = %d,", kind,
         scalar_kind(scalar), sample_type(e->unit->module, scalar), element_width(type),
         element->kind == TYPE_TENSOR ? element->rank : -1,
         element->rank ? arena_format("(const int[]){%s}", shape_list(element, ", ")) : "NULL", type->dimension);
}

static void emit_columns(Emitter *e, const TableLayout *layout, const char *members)
{
    Text columns = {0};
    for (int i = 0; i < layout->columns.count; i++) {
        const TableColumn *column = &layout->columns.items[i];
        add_item(&columns, "{%s, %d, %d}", quoted(column->name), column->member, column->component);
    }
    line(e, " .kind = VIZ_TABLE, .member_count = %d, .members = %s, .width = %d, .rank = -1,", layout->members.count,
         members, layout->columns.count);
    line(e, " .columns = (const VizTableColumn[]){%s},", text_string(&columns));
}

/* `next_member` is where in the list the members of the next table start. */
static void emit_port(Emitter *e, const Port *port, const char *list, int *next_member)
{
    line(e, "{.name = %s, .type_name = %s, .description = %s,", quoted(port->name), quoted(type_name(port->type)),
         quoted(port->description));
    TableLayout layout = table_layout(port);
    if (is_table(port->type))
        emit_columns(e, &layout, arena_format("%s + %d", list, *next_member));
    else if (port->type == type_mesh)
        line(e, " .kind = VIZ_MESH, .width = 1, .rank = -1,");
    else
        emit_element(e, port);
    *next_member += layout.members.count;
    line(e, " .in_strands = %d, .first = %d, .has_default = %d, .default_file = %s},", port->in_strands, port->first,
         port->has_default, quoted(port->default_file));
}

/* C has no empty arrays, so each list ends with an entry that is not counted. */
static void close_list(Emitter *e, const char *spare)
{
    line(e, "%s,", spare);
    e->indent--;
    line(e, "};\n");
}

static void emit_ports(Emitter *e, const char *name, Ports ports)
{
    open_brace(e, "static const VizPort %s[] = ", name);
    Ports all = with_members(ports);
    for (int i = 0, next_member = ports.count; i < all.count; i++)
        emit_port(e, &all.items[i], name, &next_member);
    close_list(e, "{0}");
}

static void emit_strand_type(Emitter *e, const Strands *strands)
{
    static const char *const schedules[] = {"VIZ_INDEPENDENT", "VIZ_STORED", "VIZ_LOCKSTEP"};
    open_brace(e, "static const VizColumn columns[] = ");
    for (int i = 0; i < strands->columns.count; i++) {
        const Column *column = &strands->columns.items[i];
        line(e, "{.type = %s, .width = %d, .is_dynamic = %d, .is_temporary = %d},",
             sample_type(e->unit->module, scalar_type(column->type)), column->width * element_width(column->type),
             is_handle(column->type), column->is_temporary);
    }
    close_list(e, "{0}");
    line(e, "static const VizStrandType strand = {");
    line(e, "    .name = %s, .is_grid = %d, .schedule = %s, .column_count = %d, .columns = columns,",
         quoted(strands->name), strands->is_grid, schedules[strands->schedule], strands->columns.count);
    line(e, "    .position_dimension = %d, .position_column = %d, .iterator_count = %d,", strands->position_dimension,
         strands->position_column, strands->iterator_count);
    line(e, "};\n");
}

void emit_program_table(Emitter *e)
{
    const Module *module = e->unit->module;
    emit_ports(e, "inputs", module->inputs);
    emit_ports(e, "outputs", module->outputs);
    emit_ports(e, "files", module->files);
    open_brace(e, "static const char *const strings[] = ");
    for (int i = 0; i < module->strings.count; i++)
        line(e, "%s,", quoted(module->strings.items[i]));
    close_list(e, "NULL");
    open_brace(e, "static const VizSite sites[] = ");
    text_append(&e->text, "%s", text_string(&e->unit->sites));
    close_list(e, "{0}");
    if (module->strands)
        emit_strand_type(e, module->strands);

    open_brace(e, "const VizProgram viz_program = ");
    line(e, ".name = %s, .real_type = VIZ_REAL_TYPE, .default_threads = %d, .slot_count = %d,",
         quoted(file_name_of(stem_of(module->source->path))), module->is_sequential, module->slot_count);
    line(e, ".cpu_needs = VIZ_CPU_NEEDS,");
    if (module->target != TARGET_CPU)
        line(e, ".adapter = &viz_%s_adapter,", module->target == TARGET_CUDA ? "cuda" : "mock");
    if (module->uses_mpi)
        line(e, ".network = &viz_mpi_network,");
    line(e, ".input_count = %d, .output_count = %d, .string_count = %d, .site_count = %d,", module->inputs.count,
         module->outputs.count, module->strings.count, e->unit->site_count);
    line(e, ".input_member_count = %d,", with_members(module->inputs).count - module->inputs.count);
    line(e, ".inputs = inputs, .outputs = outputs, .files = files, .strings = strings, .sites = sites, .strand = %s,",
         module->strands ? "&strand" : "NULL");
    for (FunctionRole role = 0; role < FIRST_SUBROUTINE; role++)
        if (module->functions[role])
            line(e, ".%s = host_%s,", function_name(role), function_name(role));
    e->indent--;
    line(e, "};");
}
