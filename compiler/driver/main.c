/* vizc: what each action does with the generated C. */
#include "config.h"
#include "driver/cache.h"
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *generate_c(const Options *options)
{
    const char *text = compile_to_c(&options->compile);
    return text && options->is_sequential ? arena_format("%s\nconst int viz_default_threads = 1;\n", text) : text;
}

/* The file that writing `path` is to replace, at the end of any links; or NULL after a complaint. */
static const char *file_to_replace(const char *path, const char *source)
{
    struct stat status, source_status;
    char resolved[PATH_MAX];
    if (stat(path, &status) != 0 || !realpath(path, resolved))
        return path;
    if (stat(source, &source_status) == 0 && status.st_dev == source_status.st_dev &&
        status.st_ino == source_status.st_ino)
        complain("the output %s would overwrite the program; name another with -o", path);
    else if (!S_ISREG(status.st_mode))
        complain("the output %s is %s; name another with -o", path,
                 S_ISDIR(status.st_mode) ? "a folder" : "not a regular file");
    else
        return arena_format("%s", resolved);
    return NULL;
}

static bool replace_with_text(const char *path, const char *text)
{
    Workshop workshop;
    if (!open_workshop(&workshop, folder_of(path)))
        return complain_of_errno("write", path);
    const char *temporary = arena_format("%s/text", workshop.path);
    bool ok = write_text_file(temporary, text) && (rename(temporary, path) == 0 || complain_of_errno("write", path));
    close_workshop(&workshop);
    return ok;
}

static bool emit_c(const Options *options)
{
    bool to_file = options->output && strcmp(options->output, "-") != 0;
    const char *path = to_file ? file_to_replace(options->output, options->compile.frontend.path) : "-";
    const char *text = path ? generate_c(options) : NULL;
    if (text && !to_file)
        fputs(text, stdout);
    return text && (!to_file || replace_with_text(path, text));
}

static bool make_executable(const char *root, const Options *options)
{
    const char *source = options->compile.frontend.path;
    const char *text = generate_c(options);
    const char *path = text ? file_to_replace(options->output ? options->output : stem_of(source), source) : NULL;
    Toolchain toolchain;
    return path && find_toolchain(root, options, &toolchain) && build_executable(&toolchain, text, path);
}

/* Returns only if it fails. */
static bool run_program(const char *root, const Options *options)
{
    const char *text = generate_c(options);
    Toolchain toolchain;
    const char *path = text && find_toolchain(root, options, &toolchain) ? cached_executable(&toolchain, text) : NULL;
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
    case ACTION_EXEC:
        return make_executable(root, options);
    case ACTION_RUN:
        return run_program(root, options);
    case ACTION_CHECK:
        return generate_c(options);
    case ACTION_EMIT_C:
        return emit_c(options);
    case ACTION_HELP:
        print_help();
        return true;
    default:
        puts("vizc " VIZ_VERSION);
        return true;
    }
}

int main(int argc, char **argv)
{
    Options options;
    const char *root = installation();
    if (!root || !parse_options(argc, argv, &options) || !act(root, &options))
        return EXIT_FAILURE;
    bool written = (fflush(stdout) == 0 && !ferror(stdout)) || complain_of_errno("write", "to standard output");
    return written ? EXIT_SUCCESS : EXIT_FAILURE;
}
