/* The one list of a library's functions. Each is a single call of viz/instance.h, in which INSTANCE is its world. */
#include "codegen/emitter.h"
#include "codegen/library/library.h"
#include "codegen/library/spelling.h"
#include "ir/tables.h"
#include <string.h>

static const CType *world_type(const Library *library)
{
    return c_pointer(c_named(arena_format("%s_world_t", library->options.prefix)));
}

/* A function whose first parameter is the world. */
static Export *new_export(const Library *library, const CType *result, const char *name, const char *call,
                          const char *comment)
{
    Export *export = NEW(Export);
    *export = (Export){.name = name, .comment = comment, .result = result, .call = call};
    PUSH(export->parameters, (CParameter){"world", world_type(library), true});
    return export;
}

static Export *with(Export *export, const CType *type, const char *name)
{
    PUSH(export->parameters, (CParameter){.name = name, .type = type});
    return export;
}

static Export *add_call(Library *library, const CType *result, const char *name, const char *call, const char *comment)
{
    Export *export = new_export(library, result, name, call, comment);
    PUSH(library->calls, export);
    return export;
}

static Export *without_world(Export *export)
{
    export->parameters = (CParameters){0};
    return export;
}

static void add_life(Library *l)
{
    const CType *boolean = c_named("bool"), *count = c_named("uint32_t"), *nothing = c_named("void");
    without_world(add_call(l, world_type(l), "new_world", "(void *)viz_instance_new(&viz_program)",
                           "A new world, or NULL if memory ran out."));
    add_call(l, boolean, "init_world", "!viz_instance_init(INSTANCE)",
             "Once. Gives the inputs their defaults. Under --target=cuda, the world takes this thread's current GPU.");
    add_call(l, boolean, "create_strands", "!viz_instance_set_up(INSTANCE)",
             "Once for each run, after the inputs are set. Initialises the globals, and creates any strands.");
    with(add_call(l, count, "run", "viz_instance_run(INSTANCE, limit)",
                  "Takes up to `limit` super-steps, or with 0 as many as there are, and returns how many it took: 0 on "
                  "an error, or if no strand was active. It may be called again. Once no strand is active, it runs "
                  "`main`."),
         count, "limit");
    add_call(l, boolean, "finish", "!viz_instance_finish(INSTANCE)",
             "Ends the run with its strands as they stand, and runs `main` unless that has run.");
    add_call(l, boolean, "reset", "!viz_instance_reset(INSTANCE)",
             "Discards the run, even one that failed. The inputs keep what they were set to, and may be set again.");
    add_call(l, nothing, "cancel", "viz_instance_cancel(INSTANCE)",
             "Makes the run fail soon, whether or not it has begun; a reset undoes that. Any thread, callback or "
             "signal handler may call it.");
    add_call(l, nothing, "shutdown", "viz_instance_free(INSTANCE)", "Frees the world.");
}

static void add_views(Library *l)
{
    with(add_call(l, c_named("bool"), "view_on_device", "!viz_instance_view_on_device(INSTANCE, on_device)",
                  "Under --target=cuda, has later views point into the GPU's memory, with all work on them done; or "
                  "into the host's again. Strings are always on the host."),
         c_named("bool"), "on_device");
    with(add_call(l, c_named("bool"), "view_blocks", "!viz_instance_view_blocks(INSTANCE, in_blocks)",
                  "Has later views show only this rank's block of an image, a sequence or the strands; or all of it "
                  "again. Strings, meshes and the strands' own sequences are always whole."),
         c_named("bool"), "in_blocks");
    Export *download = add_call(l, c_const_pointer("char"), "download", "viz_data_download(&viz_program, view, to)",
                                "Copies the numbers of a view, wherever it lies, to the host's memory at `to`. It "
                                "returns NULL, or else a constant text that says why it could not. Any thread may call "
                                "it, even after shutdown.");
    with(with(without_world(download), c_const_pointer("VizData"), "view"), c_pointer(c_named("void")), "to");
    Export *release = add_call(l, c_named("void"), "release", "viz_data_release(data)",
                               "Ends a view of an output, and zeroes it. Any thread may call it, even after shutdown.");
    with(without_world(release), c_pointer(c_named("VizData")), "data");
    release =
        add_call(l, c_named("void"), "release_mesh", "viz_mesh_data_release(data)",
                 "The same for a mesh, and all its parts. To keep one longer, copy its VizData and zero the original.");
    with(without_world(release), c_pointer(c_named("VizMeshData")), "data");
}

static void add_queries(Library *l)
{
    const CType *count = c_named("uint32_t");
    add_call(l, count, "num_strands", "viz_instance_count(INSTANCE, true, true)", "The living strands.");
    add_call(l, count, "num_active_strands", "viz_instance_count(INSTANCE, true, false)", "Those that are active.");
    add_call(l, count, "num_stable_strands", "viz_instance_count(INSTANCE, false, true)", "Those that are stable.");
    add_call(l, c_named("bool"), "any_errors", "viz_instance_has_errors(INSTANCE)", "Whether any error is pending.");
    add_call(l, c_pointer(c_named("char")), "get_errors", "viz_instance_take_errors(INSTANCE)",
             "Clears the pending errors, and returns their text, a line for each, for the caller to free. If memory "
             "ran out, it returns NULL and keeps them.");
}

static void add_settings(Library *l)
{
    const CType *boolean = c_named("bool"), *count = c_named("uint32_t"), *anything = c_pointer(c_named("void"));
    with(add_call(l, boolean, "set_num_workers", "!viz_instance_set_threads(INSTANCE, count)",
                  "Sets the count of threads, which never changes a result. 0 is every core."),
         count, "count");
    add_call(l, count, "get_num_workers", "viz_instance_threads(INSTANCE)", "The count of threads.");
    add_call(l, count, "get_num_cores", "viz_instance_cores(INSTANCE)", "The cores that this process may use.");
    with(add_call(l, boolean, "set_memory", "!viz_instance_set_memory(INSTANCE, bytes)",
                  "Sets the memory beyond which images stream. 0 is a safe share of the machine's."),
         c_named("int64_t"), "bytes");
    with(add_call(l, boolean, "set_communicator", "!viz_instance_set_communicator(INSTANCE, communicator)",
                  "Under --mpi, divides later runs among the ranks of the MPI_Comm that this points at. Every rank "
                  "then makes the same calls in the same order, and shuts down before MPI_Finalize."),
         c_const_pointer("void"), "communicator");
    with(add_call(l, c_named("void"), "set_verbose", "viz_instance_set_verbose(INSTANCE, mode)",
                  "The mode is kept and has no effect: a library prints only what the program does."),
         boolean, "mode");
    add_call(l, boolean, "get_verbose", "viz_instance_is_verbose(INSTANCE)", "The mode that was set.");

    CParameters printed = {0};
    PUSH(printed, (CParameter){.name = "", .type = anything});
    PUSH(printed, (CParameter){.name = "", .type = c_pointer(c_named("char"))});
    Export *printer = add_call(l, boolean, "set_printer_cb", "!viz_instance_set_printer(INSTANCE, printer, data)",
                               "Sends printed text to printer(data, text), in order and on the thread that runs the "
                               "world. Its result is ignored. With NULL, the text goes to standard output again.");
    with(with(printer, c_callback(boolean, printed), "printer"), anything, "data");
    Export *progress = add_call(l, boolean, "set_progress_cb", "!viz_instance_set_progress(INSTANCE, callback, data)",
                                "Reports progress to callback(data, progress), or with NULL to nothing.");
    with(with(progress, c_pointer(c_named("VizProgressCallback")), "callback"), anything, "data");
}

const Export *find_call(const Library *library, const char *name)
{
    const Export *const *call = library->calls.items;
    while (strcmp((*call)->name, name) != 0)
        call++;
    return *call;
}

const char *c_number_type(const Module *module, const Type *type)
{
    const Type *scalar = scalar_type(type);
    if (scalar == type_real)
        return module->use_double ? "double" : "float";
    if (is_integer(scalar))
        return arena_format("int%d_t", integer_bits(module, scalar));
    return scalar == type_bool ? "bool" : "char";
}

const char *device_name(const Module *module)
{
    return module->target == TARGET_CPU ? NULL : module->target == TARGET_CUDA ? "cuda" : "mock-device";
}

Shape value_shape(const Type *type)
{
    Shape shape = {0};
    for (; type->kind == TYPE_FIXED; type = type->element)
        PUSH(shape, type->length);
    for (int i = 0; type->kind == TYPE_TENSOR && i < type->rank; i++)
        PUSH(shape, type->shape[i]);
    return shape;
}

bool has_spans(const Port *port)
{
    return port->in_strands && port->type->kind == TYPE_SEQUENCE;
}

/* A fixed sequence is an array of its elements, and a tensor is a flat one. */
static const CType *value_type(const Type *type, const CType *number)
{
    if (type->kind == TYPE_FIXED)
        return c_array(value_type(type->element, number), type->length ? type->length : 1);
    return type->kind == TYPE_TENSOR && type->rank > 0 ? c_array(number, tensor_size(type)) : number;
}

/* A function of a port, which is true on error. */
static Export *port_export(const Library *library, const ExportedPort *port, const char *verb, const char *call)
{
    return new_export(library, c_named("bool"), arena_format("%s_%s", verb, port->c_name),
                      arena_format("!viz_instance_%s", call), NULL);
}

static Export *input_export(const Library *library, const ExportedPort *input, const char *verb, const char *callee,
                            const char *argument)
{
    return port_export(library, input, verb,
                       arena_format("%s(INSTANCE, %d, %s)", callee, library->inputs.count, argument));
}

static const CType *getter_type(const Module *module, const Type *type)
{
    const CType *number = c_named(c_number_type(module, type));
    const CType *value = is_handle(type)
                             ? c_pointer(c_named("void"))
                             : value_type(type, scalar_type(type) == type_string ? c_pointer(number) : number);
    return value->kind == C_ARRAY ? value : c_pointer(value);
}

/* A table comes whole from a file, or member by member from memory. */
static void add_array_setters(const Library *l, ExportedPort *input)
{
    if (!input->is_member)
        input->set_by_name =
            with(input_export(l, input, "input_set_by_name", "set_file", "file"), c_const_pointer("char"), "file");
    if (is_table(input->port->type))
        return;
    bool is_mesh = input->port->type == type_mesh;
    const CType *data = c_const_pointer(is_mesh ? "VizMeshData" : "VizData");
    input->copy = with(input_export(l, input, "copy_input", is_mesh ? "copy_mesh" : "copy", "data"), data, "data");
    input->borrow =
        with(input_export(l, input, "borrow_input", is_mesh ? "borrow_mesh" : "borrow", "data"), data, "data");
    if (input->is_member || is_mesh)
        return;
    Export *set = input_export(l, input, "input_set", "set_nrrd", "nrrd");
    set->takes_nrrd = true;
    input->set = with(set, c_pointer(c_named("Nrrd")), "nrrd");
}

static void add_input(Library *l, const Port *port, const char *c_name)
{
    ExportedPort input = {.port = port, .c_name = c_name, .is_member = l->inputs.count >= l->module->inputs.count};
    if (port->has_default)
        input.get = with(new_export(l, c_named("void"), arena_format("input_get_%s", c_name),
                                    arena_format("viz_instance_get_value(INSTANCE, %d, value)", l->inputs.count), NULL),
                         getter_type(l->module, port->type), "value");
    if (is_handle(port->type)) {
        add_array_setters(l, &input);
    } else {
        const char *number = c_number_type(l->module, port->type);
        const CType *type =
            value_type(port->type, scalar_type(port->type) == type_string ? c_const_pointer(number) : c_named(number));
        input.set = with(input_export(l, &input, "input_set", "set_value", type->kind == C_ARRAY ? "value" : "&value"),
                         type, "value");
    }
    PUSH(l->inputs, input);
}

static Export *output_export(const Library *library, const ExportedPort *output, const char *verb, bool takes_nrrd,
                             bool is_snapshot)
{
    const CType *array = c_pointer(c_named(takes_nrrd ? "Nrrd" : "VizData"));
    const char *call =
        arena_format("%s(INSTANCE, %d, %s, %s, data)", takes_nrrd ? "get_nrrd" : "view", library->outputs.count,
                     is_snapshot ? "true" : "false", has_spans(output->port) ? "lengths" : "NULL");
    Export *export = port_export(library, output, verb, call);
    export->takes_nrrd = takes_nrrd;
    return with(has_spans(output->port) ? with(export, array, "lengths") : export, array, "data");
}

static void add_output(Library *l, const Port *port, const char *c_name)
{
    ExportedPort output = {.port = port, .c_name = c_name, .is_member = l->outputs.count >= l->module->outputs.count};
    bool is_array = !is_table(port->type) && port->type != type_mesh;
    if (port->type == type_mesh)
        output.view = with(
            port_export(l, &output, "view_output", arena_format("view_mesh(INSTANCE, %d, data)", l->outputs.count)),
            c_pointer(c_named("VizMeshData")), "data");
    if (is_array)
        output.view = output_export(l, &output, "view_output", false, false);
    if (is_array && !output.is_member) {
        output.get = output_export(l, &output, "output_get", true, false);
        output.snapshot = output_export(l, &output, "snapshot", true, true);
        output.view_snapshot = output_export(l, &output, "view_snapshot", false, true);
    }
    PUSH(l->outputs, output);
}

Library describe_library(const Module *module, LibraryOptions options)
{
    Library library = {.module = module, .options = options};
    add_life(&library);
    add_views(&library);
    add_queries(&library);
    add_settings(&library);
    Ports inputs = with_members(module->inputs), outputs = with_members(module->outputs);
    const char **input_names = c_names(inputs), **output_names = c_names(outputs);
    for (int i = 0; i < inputs.count; i++)
        add_input(&library, &inputs.items[i], input_names[i]);
    for (int i = 0; i < outputs.count; i++)
        add_output(&library, &outputs.items[i], output_names[i]);
    return library;
}
