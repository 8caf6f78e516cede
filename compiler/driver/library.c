#include "driver/library.h"
#include "codegen/library/library.h"
#include "codegen/library/spelling.h"
#include "config.h"
#include "driver/cache.h"
#include "support/text.h"
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A file of a library: a text, or if that is NULL, what its code compiles to. */
typedef struct {
    const char *name, *text;
} File;

typedef struct {
    Toolchain toolchain;
    const char *code;
    LIST(File) files;
} Plan;

/* The part of a Python package that is the same for every program. */
static const char binding_folder[] = "_binding";

static const char *installed_text(const char *root, const char *name)
{
    const char *path = arena_format("%s/%s", root, name);
    const Source *source = source_read(path);
    if (!source)
        complain_of_errno("read", path);
    return source ? source->text : NULL;
}

static bool plan_python(const char *root, const Library *library, Plan *plan)
{
    static const char *const modules[] = {"__init__", "device", "dlpack",     "foreign", "inputs", "library",
                                          "memory",   "mesh",   "mesh_ports", "outputs", "values", "world"};
    for (int i = 0; i < COUNT_OF(modules); i++) {
        const char *text = installed_text(root, arena_format("share/viz-python/%s.py", modules[i]));
        if (!text)
            return false;
        PUSH(plan->files, (File){arena_format("%s/%s.py", binding_folder, modules[i]), text});
    }
    PUSH(plan->files, (File){"py.typed", ""});
    PUSH(plan->files, (File){"__init__.py", library_python(library)});
    return true;
}

static bool plan_library(const char *root, const Options *options, const char *name, Plan *plan)
{
    *plan = (Plan){0};
    Module *module = compile_module(&options->compile);
    Product product = options->is_static ? PRODUCT_OBJECT : PRODUCT_SHARED;
    if (!module || !find_toolchain(root, options, product, &plan->toolchain))
        return false;
    const char *client_types = installed_text(root, "include/viz/client.h");
    if (!client_types)
        return false;
    Library library = describe_library(
        module, (LibraryOptions){.prefix = options->prefix,
                                 .name = name,
                                 .command = options->command,
                                 .version = VIZ_VERSION,
                                 .link_flags = options->is_static ? joined(plan->toolchain.libraries) : NULL});
    plan->code = module_to_c(module, &options->compile, library_code(&library));
    PUSH(plan->files, (File){arena_format("%s.%s", name, options->is_static ? "o" : "so"), NULL});
    PUSH(plan->files, (File){arena_format("%s.h", name), library_header(&library, client_types)});
    PUSH(plan->files, (File){arena_format("%s.json", name), library_manifest(&library)});
    return options->action != ACTION_PYTHON || plan_python(root, &library, plan);
}

/* From the last file to the first, which is the compiled one. None is replaced until all are written. */
static bool replace_files(const Plan *plan, const char **paths, int last)
{
    if (last == 0)
        return build_product(&plan->toolchain, plan->code, paths[0]);
    Replacement replacement;
    return begin_replacement(&replacement, paths[last], plan->files.items[last].text) &&
           end_replacement(&replacement, replace_files(plan, paths, last - 1));
}

static bool write_files(const Plan *plan, const char *folder, const char *source)
{
    const char **paths = NEW_ARRAY(const char *, plan->files.count);
    for (int i = 0; i < plan->files.count; i++) {
        const char *name = plan->files.items[i].name;
        paths[i] = file_to_replace(strcmp(folder, ".") == 0 ? name : arena_format("%s/%s", folder, name), source);
        if (!paths[i])
            return false;
    }
    return replace_files(plan, paths, plan->files.count - 1);
}

const char *library_stem(const Options *options)
{
    const char *output = options->output;
    if (!output)
        return stem_of(options->compile.frontend.path);
    return ends_with(output, ".o") || ends_with(output, ".so") ? stem_of(output) : output;
}

bool make_library(const char *root, const Options *options)
{
    const char *source = options->compile.frontend.path, *stem = library_stem(options);
    const char *name = file_name_of(stem);
    if (!*stem || stem[strlen(stem) - 1] == '/' || strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
        return complain("-o needs the stem of the library's files, and '%s' is not one", stem);
    Plan plan;
    return plan_library(root, options, name, &plan) && write_files(&plan, folder_of(stem), source);
}

/* A package that vizc did not write is never overwritten. */
static bool may_hold_package(const char *folder)
{
    struct stat status;
    if (stat(folder, &status) == 0 && !S_ISDIR(status.st_mode))
        return complain("the package %s would replace a file; name another with -o", folder);
    const Source *old = source_read(arena_format("%s/__init__.py", folder));
    return !old || strncmp(old->text, PYTHON_MARK, strlen(PYTHON_MARK)) == 0 ||
           complain("%s is a package that vizc did not write; name another with -o", folder);
}

static bool write_package(const Plan *plan, const char *folder, const char *source)
{
    bool is_new = mkdir(folder, ACCESSPERMS) == 0;
    if (!is_new && errno != EEXIST)
        return complain_of_errno("write", folder);
    const char *binding = arena_format("%s/%s", folder, binding_folder);
    bool ok = (mkdir(binding, ACCESSPERMS) == 0 || errno == EEXIST || complain_of_errno("write", binding)) &&
              write_files(plan, folder, source);
    if (!ok && is_new)
        remove_tree(folder);
    return ok;
}

/* The whole package appears in one step. Another process may get there first, with the same files. */
static bool cache_package(const Plan *plan, const char *source)
{
    const char *key = plan->code;
    for (int i = 0; i < plan->files.count; i++)
        if (ends_with(plan->files.items[i].name, ".py"))
            key = arena_format("%s%s", key, plan->files.items[i].text);
    bool is_built;
    const char *entry = cache_entry(&plan->toolchain, key, &is_built);
    if (entry && !is_built) {
        Workshop workshop;
        if (!open_workshop(&workshop, folder_of(entry)))
            return complain_of_errno("write", entry);
        is_built = write_package(plan, workshop.path, source) &&
                   (rename(workshop.path, entry) == 0 || errno == ENOTEMPTY || complain_of_errno("write", entry));
        close_workshop(&workshop);
    }
    return entry && is_built && puts(entry) >= 0;
}

/* A package, since Python would import STEM.so before STEM.py. */
bool make_python_package(const char *root, const Options *options)
{
    const char *source = options->compile.frontend.path;
    const char *name = python_identifier(file_name_of(options->output ? options->output : stem_of(source)));
    const char *folder = options->output ? options->output : arena_format("%s/%s", folder_of(source), name);
    Plan plan;
    if (options->is_cached)
        return plan_library(root, options, name, &plan) && cache_package(&plan, source);
    return may_hold_package(folder) && plan_library(root, options, name, &plan) && write_package(&plan, folder, source);
}
