/* The JSON that describes a library: Diderot's members, and beside them the functions that only Viz has. */
#include "codegen/emitter.h"
#include "codegen/library/library.h"
#include "codegen/library/spelling.h"
#include <string.h>

static const char *string(const char *text)
{
    return arena_format("\"%s\"", escaped(text));
}

static const char *viz_type(const Type *type)
{
    switch (type->kind) {
    case TYPE_TENSOR:
        return arena_format("{\"kind\": \"tensor\", \"shape\": [%s]}", shape_list(type, ", "));
    case TYPE_IMAGE:
        return arena_format("{\"kind\": \"image\", \"dimension\": %d, \"shape\": [%s]}", type->dimension,
                            shape_list(type->element, ", "));
    case TYPE_FIXED:
        return arena_format("{\"kind\": \"seq\", \"elem-ty\": %s, \"size\": %d}", viz_type(type->element),
                            type->length);
    case TYPE_SEQUENCE:
        return arena_format("{\"kind\": \"dynseq\", \"elem-ty\": %s}", viz_type(type->element));
    default:
        return string(type_name(type));
    }
}

static const char *described_type(const CType *type)
{
    if (type->kind == C_NAMED)
        return string(type->name);
    const char *inner = described_type(type->inner);
    if (type->kind == C_ARRAY)
        return arena_format("{\"kind\": \"[]\", \"size\": %d, \"arg\": %s}", type->size, inner);
    if (type->kind != C_CALLBACK)
        return arena_format("{\"kind\": \"%s\", \"arg\": %s}", type->kind == C_CONST ? "const" : "*", inner);
    Text parameters = {0};
    for (int i = 0; i < type->parameters.count; i++)
        add_item(&parameters, "%s", described_type(type->parameters.items[i].type));
    return arena_format("{\"kind\": \"*()\", \"return-ty\": %s, \"params\": [%s]}", inner, text_string(&parameters));
}

static const char *function(const Library *library, const Export *export)
{
    Text parameters = {0};
    for (int i = 0; i < export->parameters.count; i++) {
        const CParameter *parameter = &export->parameters.items[i];
        add_item(&parameters, "{\"name\": \"%s\", \"param-ty\": %s%s}", parameter->name,
                 described_type(parameter->type), parameter->is_world ? ", \"attrs\": [\"world\"]" : "");
    }
    return arena_format("{\"return-ty\": %s, \"name\": \"%s_%s\", \"params\": [%s]}", described_type(export->result),
                        library->options.prefix, export->name, text_string(&parameters));
}

/* An entry of one of the three lists has a line for each member. */
static void open_entry(Text *list, const char *name)
{
    text_append(list, "%s\n    {\n      \"name\": %s", list->length ? "," : "", string(name));
}

static void add_member(Text *list, const char *name, const char *value)
{
    text_append(list, ",\n      \"%s\": %s", name, value);
}

static void add_function(Text *list, const Library *library, const char *name, const Export *export)
{
    if (export)
        add_member(list, name, function(library, export));
}

static void close_entry(Text *list)
{
    text_append(list, "\n    }");
}

static const char *input_list(const Library *library)
{
    Text list = {0};
    for (int i = 0; i < library->inputs.count; i++) {
        const ExportedPort *input = &library->inputs.items[i];
        open_entry(&list, input->port->name);
        if (input->port->description)
            add_member(&list, "description", string(input->port->description));
        add_member(&list, "type", viz_type(input->port->type));
        if (input->set && input->set_by_name)
            add_member(&list, "set",
                       arena_format("[%s, %s]", function(library, input->set_by_name), function(library, input->set)));
        else
            add_function(&list, library, "set", input->set ? input->set : input->set_by_name);
        add_member(&list, "has-default", input->port->has_default ? "true" : "false");
        add_function(&list, library, "get", input->get);
        add_function(&list, library, "copy", input->copy);
        add_function(&list, library, "borrow", input->borrow);
        close_entry(&list);
    }
    return text_string(&list);
}

static const char *runtime_list(const Library *library)
{
    static const char *const actions[] = {"new_world", "init_world",   "create_strands", "run",
                                          "shutdown",  "finish",       "reset",          "cancel",
                                          "release",   "release_mesh", "download"};
    static const struct {
        const char *name, *get, *set;
    } properties[] = {
        {"num_strands", "num_strands", NULL},
        {"num_active_strands", "num_active_strands", NULL},
        {"num_stable_strands", "num_stable_strands", NULL},
        {"any_errors", "any_errors", NULL},
        {"get_errors", "get_errors", NULL},
        {"verbose", "get_verbose", "set_verbose"},
        {"printer_cb", NULL, "set_printer_cb"},
        {"progress_cb", NULL, "set_progress_cb"},
        {"num_workers", "get_num_workers", "set_num_workers"},
        {"num_cores", "get_num_cores", NULL},
        {"view_on_device", NULL, "view_on_device"},
        {"view_blocks", NULL, "view_blocks"},
        {"memory", NULL, "set_memory"},
        {"communicator", NULL, "set_communicator"},
    };
    Text list = {0};
    for (int i = 0; i < COUNT_OF(actions); i++) {
        open_entry(&list, actions[i]);
        add_function(&list, library, "func", find_call(library, actions[i]));
        close_entry(&list);
    }
    for (int i = 0; i < COUNT_OF(properties); i++) {
        open_entry(&list, properties[i].name);
        add_function(&list, library, "get", properties[i].get ? find_call(library, properties[i].get) : NULL);
        add_function(&list, library, "set", properties[i].set ? find_call(library, properties[i].set) : NULL);
        close_entry(&list);
    }
    return text_string(&list);
}

static const char *output_list(const Library *library)
{
    Text list = {0};
    for (int i = 0; i < library->outputs.count; i++) {
        const ExportedPort *output = &library->outputs.items[i];
        open_entry(&list, output->port->name);
        add_member(&list, "type", viz_type(output->port->type));
        add_function(&list, library, "snapshot", output->snapshot);
        add_function(&list, library, "get", output->get);
        add_function(&list, library, "view", output->view);
        add_function(&list, library, "view-snapshot", output->view_snapshot);
        close_entry(&list);
    }
    return text_string(&list);
}

const char *library_manifest(const Library *library)
{
    const Module *module = library->module;
    const char *const facts[][2] = {
        {"program", library->options.name},
        {"source-file", module->source->path},
        {"build-cmd", library->options.command},
        {"version", library->options.version},
        {"float-size", module->use_double ? "64" : "32"},
        {"int-size", module->long_int ? "64" : "32"},
        {"target", module->is_sequential ? "DIDEROT_TARGET_SEQUENTIAL" : "DIDEROT_TARGET_PARALLEL"},
        {"device", device_name(module)},
        {"link-flags", library->options.link_flags},
    };
    Text manifest = {0};
    text_append(&manifest, "{\n");
    for (int i = 0; i < COUNT_OF(facts); i++)
        if (facts[i][1])
            text_append(&manifest, "  \"%s\": %s,\n", facts[i][0], string(facts[i][1]));
    text_append(&manifest, "  \"inputs\": [%s\n  ],\n  \"runtime\": [%s\n  ],\n  \"outputs\": [%s\n  ]\n}\n",
                input_list(library), runtime_list(library), output_list(library));
    return text_string(&manifest);
}
