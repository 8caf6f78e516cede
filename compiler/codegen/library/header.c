/* A library's functions as C: their declarations for a host program, and their definitions. */
#include "codegen/emitter.h"
#include "codegen/library/library.h"
#include "codegen/library/spelling.h"
#include "ir/tables.h"
#include <string.h>

enum { COMMENT_COLUMNS = 112, PORT_EXPORTS = 8 };

static const char overview[] =
    " * A world runs the program. In order, call new_world, init_world, any setters of inputs, create_strands, run as\n"
    " * often as you like, any getters of outputs, and shutdown. To run again, call reset, and go on from the "
    "setters.\n"
    " *\n"
    " * A bool result is true on error, but for any_errors and get_verbose. An error leaves a message for get_errors.\n"
    " * If the program itself failed or was cancelled, the world must be reset or shut down; otherwise it is as it "
    "was.\n"
    " *\n"
    " * Worlds are independent. One thread at a time may use each, and a callback may only cancel or query its own.\n";

static const char about_inputs[] =
    "/* Inputs.\n"
    " *\n"
    " * input_set copies a value. A tensor is flat, with its last index fastest.\n"
    " * input_get gives the current value of an input that has a default. A string belongs to the world, and lasts "
    "until\n"
    " *   the next reset. An image or a dynamic sequence gives NULL.\n"
    " * input_set_by_name reads an image or a sequence from a file, and copy_input copies one from memory.\n"
    " * borrow_input has every run read the caller's memory, which is never written. It must not change from\n"
    " *   create_strands until the last getter of that run, and may change between runs. An image is read in place if "
    "each\n"
    " *   row is dense and aligned, and rows and slices follow in order, with or without gaps. A sequence is if it is "
    "dense,\n"
    " *   aligned and of the input's own type. Anything else is copied by each create_strands.\n"
    " * A mesh comes as a VizMeshData. Its dense parts are read in place, if positions are the program's reals, and "
    "ids,\n"
    " *   shapes and offsets are VIZ_INT32.\n"
    " * Under --target=cuda, a VizData may be in the GPU's memory. It is read in place if it is dense, but for a "
    "sequence\n"
    " *   of bools or of another type. Work that was queued on any stream is waited for. */\n";

static const char about_outputs[] =
    "/* Outputs.\n"
    " *\n"
    " * An output of strands holds all of a grid's, or a collection's stable ones; its snapshot holds all that live.\n"
    " * Either may be read between calls of run. Any other output needs a run that has finished.\n"
    " * Of a strand's dynamic sequence, `lengths` gets each strand's offset and length, and `data` all the elements.\n"
    " *\n"
    " * output_get and snapshot fill a Nrrd with a copy.\n"
    " * view_output and view_snapshot share the world's memory. What a view shows never changes, and lasts until it "
    "is\n"
    " *   given to release. But a part of a mesh that has no owner is memory that the world borrowed. */\n";

static const char *full_name(const Library *library, const char *name)
{
    return arena_format("%s_%s", library->options.prefix, name);
}

static const char *prototype(const Library *library, const Export *export)
{
    return c_prototype(export->result, full_name(library, export->name), export->parameters);
}

static const char *description_variable(const Library *library, const ExportedPort *input)
{
    return arena_format("const char *%s_input_desc_%s", library->options.prefix, input->c_name);
}

typedef struct {
    const Export *items[PORT_EXPORTS];
} PortExports;

static PortExports exports_of(const ExportedPort *p)
{
    return (PortExports){{p->set_by_name, p->copy, p->borrow, p->view, p->view_snapshot, p->set, p->get, p->snapshot}};
}

/* Definitions. */

static void define_export(Text *code, const Library *library, const Export *export)
{
    bool returns = export->result->kind != C_NAMED || strcmp(export->result->name, "void") != 0;
    text_append(code, "\nEXPORT VIZ_ANY_CPU %s\n{\n    %s%s;\n}\n", prototype(library, export),
                returns ? "return " : "", export->call);
}

static void define_ports(Text *code, const Library *library, ExportedPorts ports)
{
    for (int i = 0; i < ports.count; i++) {
        const ExportedPort *port = &ports.items[i];
        if (port->port->description)
            text_append(code, "\nEXPORT %s = %s;\n", description_variable(library, port),
                        quoted(port->port->description));
        PortExports exports = exports_of(port);
        for (int e = 0; e < PORT_EXPORTS; e++)
            if (exports.items[e])
                define_export(code, library, exports.items[e]);
    }
}

static const char *world_typedef(const Library *library)
{
    return arena_format("typedef struct %s %s;", full_name(library, "struct_world"), full_name(library, "world_t"));
}

const char *library_code(const Library *library)
{
    Text code = {0};
    text_append(&code,
                "\n#include \"viz/instance.h\"\n\n"
                "#define EXPORT __attribute__((visibility(\"default\")))\n"
                "#define INSTANCE ((VizInstance *)world)\n"
                "typedef void Nrrd;\n%s\n",
                world_typedef(library));
    for (int i = 0; i < library->calls.count; i++)
        define_export(&code, library, library->calls.items[i]);
    define_ports(&code, library, library->inputs);
    define_ports(&code, library, library->outputs);
    return text_string(&code);
}

/* Declarations. */

static void add_comment(Text *header, const char *words)
{
    text_append(header, "/*");
    for (int column = 0; *(words += strspn(words, " "));) {
        int length = (int)strcspn(words, " ");
        bool wraps = column > 0 && column + length > COMMENT_COLUMNS;
        text_append(header, "%s %.*s", wraps ? "\n *" : "", length, words);
        column = (wraps ? 0 : column) + length + 1;
        words += length;
    }
    text_append(header, " */\n");
}

static void declare_exports(Text *header, const Library *library, const ExportedPort *port, bool takes_nrrd)
{
    PortExports exports = exports_of(port);
    for (int i = 0; i < PORT_EXPORTS; i++)
        if (exports.items[i] && exports.items[i]->takes_nrrd == takes_nrrd)
            text_append(header, "%s;\n", prototype(library, exports.items[i]));
}

static const char *port_comment(const Port *port, bool is_input, bool is_member)
{
    Text comment = {0};
    text_append(&comment, "%s %s", type_name(port->type), port->name);
    if (port->default_file)
        text_append(&comment, ", by default from the file %s", port->default_file);
    else if (is_input && !port->has_default && !is_member)
        text_append(&comment, ", which must be set");
    else if (port->in_strands)
        text_append(&comment, ", of each strand");
    if (is_table(port->type))
        text_append(&comment, ", a table whose members follow below");
    else if (port->type->kind == TYPE_SEQUENCE && scalar_type(port->type) == type_string)
        text_append(&comment,
                    ", as VIZ_UINT8 components, of which each string has as many and fills the rest with zeros");
    if (port->description)
        text_append(&comment, ": %s", port->description);
    return commented(text_string(&comment));
}

static void declare_ports(Text *header, const Library *library, ExportedPorts ports, bool are_inputs)
{
    if (ports.count > 0)
        text_append(header, "\n%s", are_inputs ? about_inputs : about_outputs);
    for (int i = 0; i < ports.count; i++) {
        const ExportedPort *port = &ports.items[i];
        text_append(header, "\n");
        add_comment(header, port_comment(port->port, are_inputs, port->is_member));
        if (port->port->description)
            text_append(header, "extern %s;\n", description_variable(library, port));
        declare_exports(header, library, port, false);
        const Export *accessor = are_inputs ? port->set : port->get;
        if (accessor && accessor->takes_nrrd) {
            text_append(header, "#ifdef VIZ_HAS_TEEM\n");
            declare_exports(header, library, port, true);
            text_append(header, "#endif\n");
        }
    }
}

static void open_header(Text *header, const Library *library, const char *client_types)
{
    const LibraryOptions *options = &library->options;
    const Module *module = library->module;
    text_append(header, "/* The library of %s, generated by vizc %s.\n *\n%s", commented(module->source->path),
                options->version, overview);
    if (options->link_flags)
        text_append(header, " *\n * Link with: %s\n", commented(options->link_flags));
    text_append(header, " */\n#ifndef %s\n#define %s\n\n", full_name(library, "LIBRARY_H"),
                full_name(library, "LIBRARY_H"));
    text_append(header, "#define DIDEROT_%s_PRECISION\n#define DIDEROT_%s\n#define DIDEROT_TARGET_%s\n\n",
                module->use_double ? "DOUBLE" : "SINGLE", module->long_int ? "LONGINT" : "INT",
                module->is_sequential ? "SEQUENTIAL" : "PARALLEL");
    text_append(header,
                "#include <string.h>\n\n"
                "/* Define VIZ_NO_TEEM to leave out the functions that take a Nrrd. */\n"
                "#if defined __has_include && !defined VIZ_NO_TEEM\n"
                "#if __has_include(<teem/nrrd.h>)\n#include <teem/nrrd.h>\n#define VIZ_HAS_TEEM\n#endif\n#endif\n\n"
                "%s\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n%s\n",
                client_types, world_typedef(library));
}

const char *library_header(const Library *library, const char *client_types)
{
    Text header = {0};
    open_header(&header, library, client_types);
    for (int i = 0; i < library->calls.count; i++) {
        text_append(&header, "\n");
        add_comment(&header, library->calls.items[i]->comment);
        text_append(&header, "%s;\n", prototype(library, library->calls.items[i]));
    }
    declare_ports(&header, library, library->inputs, true);
    declare_ports(&header, library, library->outputs, false);
    text_append(&header, "\n#ifdef __cplusplus\n}\n#endif\n#endif\n");
    return text_string(&header);
}
