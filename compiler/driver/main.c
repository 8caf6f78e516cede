/* vizc: what each action does with the generated C. */
#include "config.h"
#include "driver/cache.h"
#include "driver/depfile.h"
#include "driver/library.h"
#include "driver/view.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *program_as_c(const Options *options)
{
    Module *module = compile_module(&options->compile);
    return module ? module_to_c(module, &options->compile, "") : NULL;
}

static bool emit_c(const Options *options)
{
    bool to_file = options->output && strcmp(options->output, "-") != 0;
    const char *path = to_file ? file_to_replace(options->output, options->compile.frontend.path) : "-";
    const char *text = path ? program_as_c(options) : NULL;
    if (text && !to_file)
        fputs(text, stdout);
    return text && (!to_file || replace_with_text(path, text));
}

static bool make_executable(const char *root, const Options *options, Product product)
{
    const char *source = options->compile.frontend.path;
    const char *text = program_as_c(options);
    const char *beside = arena_format("%s%s", stem_of(source), product == PRODUCT_MAIN_OBJECT ? ".o" : "");
    const char *path = text ? file_to_replace(options->output ? options->output : beside, source) : NULL;
    Toolchain toolchain;
    return path && find_toolchain(root, options, product, &toolchain) && build_product(&toolchain, text, path);
}

/* Returns only if it fails. */
static bool run_program(const char *root, const Options *options)
{
    const char *text = program_as_c(options);
    const char *path = text ? cached_product(root, options, PRODUCT_EXECUTABLE, text) : NULL;
    if (!path)
        return false;
    /* The program's messages then start with its own name. */
    options->program_arguments[0] = arena_format("%s", stem_of(options->compile.frontend.path));
    fflush(stdout);
    execv(path, options->program_arguments);
    return complain_of_errno("run", path);
}

static bool act(const char *root, Options *options)
{
    options->compile.frontend.library_folder = arena_format("%s/share/viz", root);
    switch (options->action) {
    case ACTION_LIBRARY:
        return make_library(root, options);
    case ACTION_PYTHON:
        return make_python_package(root, options);
    case ACTION_EXEC:
        return make_executable(root, options, PRODUCT_EXECUTABLE);
    case ACTION_OBJECT:
        return make_executable(root, options, PRODUCT_MAIN_OBJECT);
    case ACTION_RUN:
        return run_program(root, options);
    case ACTION_VIEW:
        return options->is_cached ? build_for_viewer(root, options) : start_viewer(root, options);
    case ACTION_CHECK:
        options->compile.frontend.may_be_module = true;
        return program_as_c(options);
    case ACTION_EMIT_C:
        return emit_c(options);
    case ACTION_HELP:
        print_help();
        return true;
    case ACTION_PREFIX:
        puts(root);
        return true;
    default:
        puts("vizc " VIZ_VERSION);
        return true;
    }
}

/* The file by whose time a build system tells that the product is stale. */
static const char *depfile_target(const Options *options)
{
    if (options->action == ACTION_LIBRARY)
        return arena_format("%s.%s", library_stem(options), options->is_static ? "o" : "so");
    return options->action == ACTION_PYTHON ? arena_format("%s/__init__.py", options->output) : options->output;
}

static bool act_with_depfile(const char *root, Options *options)
{
    Words *sources = options->compile.sources = NEW(Words);
    const char *path = file_to_replace(options->depfile, options->compile.frontend.path);
    return path && act(root, options) && write_depfile(path, depfile_target(options), *sources);
}

/* Returns only if it fails. */
static int start_info(const char *root, char **arguments)
{
    const char *path = arena_format("%s/libexec/vizc-info", root);
    execv(path, arguments);
    complain_of_errno("run", path);
    return EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    Options options;
    const char *root = installation();
    if (root && argc > 1 && strcmp(argv[1], "info") == 0)
        return start_info(root, argv + 1);
    if (!root || !parse_options(argc, argv, &options) || !(options.depfile ? act_with_depfile : act)(root, &options))
        return EXIT_FAILURE;
    bool written = (fflush(stdout) == 0 && !ferror(stdout)) || complain_of_errno("write", "to standard output");
    return written ? EXIT_SUCCESS : EXIT_FAILURE;
}
