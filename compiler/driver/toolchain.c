#include "driver/toolchain.h"
#include "config.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The generated code places its own fused multiply-adds, so that results do not depend on the C compiler. */
static const char *const compile_flags[] = {
    "-std=gnu11",
    "-O2",
    "-march=native",
    "-ffp-contract=off",
    "-fno-math-errno",
    "-fwrapv",
    "-Wno-psabi",
#ifdef __x86_64__
    "-mprefer-vector-width=512",
#endif
};
static const char *const link_flags[] = {VIZ_LINK_FLAGS};

/* CC may hold a launcher or flags, with blanks between them. */
static Words compiler_words(void)
{
    Words words = {0};
    const char *setting = getenv("CC");
    char *rest = arena_format("%s", setting ? setting : "");
    for (const char *word; (word = strsep(&rest, " \t"));)
        if (*word)
            PUSH(words, word);
    if (words.count == 0)
        PUSH(words, find_command(VIZ_DEFAULT_CC) ? VIZ_DEFAULT_CC : "cc");
    return words;
}

bool find_toolchain(const char *root, const Options *options, Toolchain *toolchain)
{
    *toolchain = (Toolchain){
        .include_folder = arena_format("%s/include", root),
        .runtime_library = arena_format("%s/lib/libviz.a", root),
        .compile = compiler_words(),
        .verbose = options->verbose,
    };
    toolchain->compiler_path = find_command(toolchain->compile.items[0]);
    if (!toolchain->compiler_path)
        return complain("cannot find the C compiler '%s'; install clang or gcc, or name one in CC",
                        toolchain->compile.items[0]);
    if (access(toolchain->runtime_library, R_OK) != 0)
        return complain_of_errno("read", toolchain->runtime_library);
    for (int i = 0; i < COUNT_OF(compile_flags); i++)
        PUSH(toolchain->compile, compile_flags[i]);
    if (options->compile.debug)
        PUSH(toolchain->compile, "-g");
    for (int i = 0; i < COUNT_OF(link_flags); i++)
        PUSH(toolchain->link, link_flags[i]);
    return true;
}

static bool compile_and_link(const Toolchain *toolchain, const char *source, const char *executable)
{
    Words command = {0};
    const char *const files[] = {"-I", toolchain->include_folder, "-o", executable, source, toolchain->runtime_library};
    for (int i = 0; i < toolchain->compile.count; i++)
        PUSH(command, toolchain->compile.items[i]);
    for (int i = 0; i < COUNT_OF(files); i++)
        PUSH(command, files[i]);
    for (int i = 0; i < toolchain->link.count; i++)
        PUSH(command, toolchain->link.items[i]);
    return run_command(command, toolchain->verbose);
}

bool build_executable(const Toolchain *toolchain, const char *c_text, const char *path)
{
    Workshop workshop;
    if (!open_workshop(&workshop, folder_of(path)))
        return complain_of_errno("write", path);
    const char *source = arena_format("%s/program.c", workshop.path);
    const char *executable = arena_format("%s/program", workshop.path);
    bool ok = write_text_file(source, c_text) && compile_and_link(toolchain, source, executable) &&
              (rename(executable, path) == 0 || complain_of_errno("write", path));
    close_workshop(&workshop);
    return ok;
}
