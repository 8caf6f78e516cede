/* A library's Python module: a table of its ports, and typed signatures. python/vizc/_binding has all the logic. */
#include "codegen/emitter.h"
#include "codegen/library/library.h"
#include "codegen/library/spelling.h"
#include "ir/tables.h"
#include <string.h>

typedef struct {
    const Library *library;
    const char **input_names, **output_names;
    Text text;
} Writer;

static const char *dtype(const Module *module, const Type *type)
{
    static const char *const names[][2] = {{"float", "float32"}, {"double", "float64"}, {"int32_t", "int32"},
                                           {"int64_t", "int64"}, {"bool", "bool_"},     {"char", "str_"}};
    int row = 0;
    while (strcmp(names[row][0], c_number_type(module, type)) != 0)
        row++;
    return names[row][1];
}

/* The type of a single number or string, or NULL for anything larger. */
static const char *builtin_type(const Type *type)
{
    if (is_integer(type))
        return "int";
    return type == type_real ? "float" : type == type_bool ? "bool" : type == type_string ? "str" : NULL;
}

static const char *input_annotation(const Type *type)
{
    if (is_table(type))
        return "_binding.TableOrPath";
    if (type == type_mesh)
        return "_binding.MeshOrPath";
    return builtin_type(type) ? builtin_type(type) : is_handle(type) ? "_binding.ArrayOrPath" : "_npt.ArrayLike";
}

/* Within a class, an output named `float` would hide the type, so types are named through their modules. */
static const char *output_annotation(const Module *module, const Port *port)
{
    if (port->type == type_mesh)
        return "_binding.Mesh";
    bool is_array = port->in_strands || is_handle(port->type);
    bool may_be_on_device =
        device_name(module) && is_array && !is_table(port->type) && scalar_type(port->type) != type_string;
    const char *alternative = may_be_on_device ? " | _binding.DeviceArray" : "";
    if (port->type->kind == TYPE_IMAGE)
        return arena_format("_binding.Image%s", alternative);
    if (is_table(port->type))
        return "_binding.Table";
    if (has_spans(port))
        return arena_format("_binding.Sequences[_np.%s]", dtype(module, port->type));
    if (!port->in_strands && builtin_type(port->type))
        return arena_format("_builtins.%s", builtin_type(port->type));
    return arena_format("_npt.NDArray[_np.%s]%s", dtype(module, port->type), alternative);
}

static const char *kind_of(const Port *port)
{
    if (is_table(port->type))
        return "table";
    if (port->type == type_mesh)
        return "mesh";
    if (port->in_strands)
        return has_spans(port) ? "strand sequences" : "strand values";
    return port->type->kind == TYPE_IMAGE ? "image" : port->type->kind == TYPE_SEQUENCE ? "sequence" : "value";
}

static void write_port(Writer *w, const ExportedPort *port, const char *name, const char *indent)
{
    const Type *type = port->port->type;
    const Type *element = type == type_mesh ? type_real : is_handle(type) ? type->element : type;
    Shape shape = value_shape(element);
    Text sizes = {0};
    for (int axis = 0; axis < shape.count; axis++)
        add_item(&sizes, "%d", shape.items[axis]);
    text_append(&w->text, "%s_binding.Port(\"%s\", \"%s\", \"%s\", \"%s\", _np.%s, (%s%s), %d", indent, name,
                port->c_name, type_name(type), kind_of(port->port),
                is_table(type) ? "void" : dtype(w->library->module, element), text_string(&sizes),
                shape.count == 1 ? "," : "", type->kind == TYPE_IMAGE ? type->dimension : type->kind == TYPE_SEQUENCE);
}

static void write_ports(Writer *w, const char *list, ExportedPorts ports, const char **names)
{
    int count = 0;
    while (count < ports.count && !ports.items[count].is_member)
        count++;
    int next_member = count;
    text_append(&w->text, "    %s=[\n", list);
    for (int i = 0; i < count; i++) {
        const Port *port = ports.items[i].port;
        write_port(w, &ports.items[i], names[i], "        ");
        text_append(&w->text, "%s", is_table(port->type) ? ", (\n" : "");
        for (int left = table_layout(port).members.count; left > 0; left--) {
            const ExportedPort *member = &ports.items[next_member++];
            write_port(w, member, arena_format("%s%s", names[i], member->port->name + strlen(port->name)),
                       "            ");
            text_append(&w->text, "),\n");
        }
        text_append(&w->text, "%s),\n", is_table(port->type) ? "        )" : "");
    }
    text_append(&w->text, "    ],\n");
}

static void write_outputs(Writer *w)
{
    const Module *module = w->library->module;
    text_append(&w->text,
                "@_dataclasses.dataclass(eq=False)\nclass Outputs:\n    \"\"\"The program's outputs.\"\"\"\n");
    for (int i = 0; i < module->outputs.count; i++) {
        const Port *port = &module->outputs.items[i];
        text_append(&w->text, "\n    %s: %s\n    \"\"\"%s%s\"\"\"\n", w->output_names[i],
                    output_annotation(module, port), type_name(port->type), port->in_strands ? ", of each strand" : "");
    }
}

static void write_input_help(Writer *w, const char *indent)
{
    const Ports *inputs = &w->library->module->inputs;
    text_append(&w->text, "%s", inputs->count ? arena_format("\n\n%sInputs:\n", indent) : "");
    for (int i = 0; i < inputs->count; i++) {
        const Port *port = &inputs->items[i];
        text_append(&w->text, "%s    %s (%s%s)%s%s\n", indent, w->input_names[i], type_name(port->type),
                    port->has_default ? ", optional" : "", port->description ? ": " : "",
                    escaped(port->description ? port->description : ""));
    }
    text_append(&w->text, "%s", inputs->count ? indent : "");
}

/* A function whose keywords are the inputs, up to its body. Only one that is not a method needs any of them. */
static void write_signature(Writer *w, const char *name, bool is_method, const char *summary)
{
    const Ports *inputs = &w->library->module->inputs;
    const char *outer = is_method ? "    " : "", *inner = arena_format("%s    ", outer);
    text_append(&w->text, "%sdef %s(\n", outer, name);
    if (is_method)
        text_append(&w->text, "%sself,\n", inner);
    if (inputs->count)
        text_append(&w->text, "%s*,\n", inner);
    for (int i = 0; i < inputs->count; i++)
        text_append(&w->text, "%s%s: %s%s,\n", inner, w->input_names[i], input_annotation(inputs->items[i].type),
                    is_method || inputs->items[i].has_default ? " | None = None" : "");
    text_append(&w->text, "%s) -> %s:\n%s\"\"\"%s", outer, is_method ? "None" : "Outputs", inner, summary);
    write_input_help(w, inner);
    text_append(&w->text, "\"\"\"\n");
}

const char *library_python(const Library *library)
{
    const Module *module = library->module;
    Writer w = {library, python_names(module->inputs), python_names(module->outputs), {0}};
    Text values = {0};
    for (int i = 0; i < module->inputs.count; i++)
        add_item(&values, "%s", w.input_names[i]);

    text_append(
        &w.text,
        PYTHON_MARK
        "\n\"\"\"The Viz program %s.\n\n"
        "run() takes its inputs and gives its outputs. A World can also step, look, and run again.\n"
        "Arrays are indexed a[z, y, x, component].\n\"\"\"\n\n"
        "import builtins as _builtins\nimport dataclasses as _dataclasses\n\n"
        "import numpy as _np\nimport numpy.typing as _npt\n\n"
        "from . import _binding\n"
        "from ._binding import Block, Cancelled, DeviceArray, Error, Image, Mesh, Progress, Sequences, Shape\n\n"
        "__all__ = [\n"
        "    \"Block\", \"Cancelled\", \"DeviceArray\", \"Error\", \"Image\", \"Mesh\", \"Outputs\",\n"
        "    \"Progress\", \"Sequences\", \"Shape\", \"World\", \"run\",\n]\n\n\n",
        escaped(module->source->path));
    write_outputs(&w);
    text_append(&w.text, "\n\n_program = _binding.Program(\n    library=\"%s.so\",\n    prefix=\"%s\",\n",
                escaped(library->options.name), library->options.prefix);
    if (device_name(module))
        text_append(&w.text, "    device=\"%s\",\n", device_name(module));
    write_ports(&w, "inputs", library->inputs, w.input_names);
    write_ports(&w, "outputs", library->outputs, w.output_names);
    text_append(&w.text, "    bundle=Outputs,\n)\n\n\n"
                         "class World(_binding.World[Outputs]):\n"
                         "    \"\"\"The program, with inputs that last from one run to the next.\"\"\"\n\n");
    write_signature(&w, "__init__", true, "Makes a world, with any of its inputs.");
    text_append(&w.text, "        _binding.World.__init__(self, _program, [%s])\n\n", text_string(&values));
    write_signature(&w, "set", true, "Discards the present run, and changes the inputs that are given.");
    text_append(&w.text, "        self._set([%s])\n\n\n", text_string(&values));
    write_signature(&w, "run", false, "Runs the program once.");
    text_append(&w.text, "    return _binding.run_once(_program, [%s])\n", text_string(&values));
    return text_string(&w.text);
}
