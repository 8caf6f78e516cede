#include "driver/toolchain.h"
#include "config.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_SHARES = 16, LEAST_SHARE_BYTES = 25000 };

/* The generated code places its own fused multiply-adds, so that results do not depend on the C compiler. */
static const char *const compile_flags[] = {
    "-std=gnu11",
    "-O2",
    "-ffp-contract=off",
    "-fno-math-errno",
    "-fwrapv",
    "-Wno-psabi",
#ifdef __x86_64__
    "-mprefer-vector-width=512",
#endif
};
static const char *const link_flags[] = {VIZ_LINK_FLAGS};

static const char *const library_flags[] = {"-fPIC", "-fvisibility=hidden"};
/* OpenMP's threads outlive a world, so their code must never be unloaded. */
static const char *const shared_flags[] = {"-shared", "-Wl,-z,nodelete"};
static const char *const object_flags[] = {"-r", "-nostdlib", "-Wl,--force-group-allocation"};

/* Kernels place their own fused multiply-adds, and jump past variables that they then leave alone. */
static const char *const nvcc_flags[] = {
    "-x", "cu", "-std=c++20", "-O2", "-fmad=false", "-w", "-Xcompiler=-fPIC,-fvisibility=hidden"};
static const char *const cuda_link_flags[] = {VIZ_CUDA_LINK_FLAGS};
static const char *const mpi_link_flags[] = {VIZ_MPI_LINK_FLAGS};
/* What would be undefined or fatal on a GPU stops the mock device too. */
static const char *const mock_flags[] = {
    "-DVIZ_ON_DEVICE", "-O1", "-fno-wrapv",
    "-fsanitize=signed-integer-overflow,shift-exponent,integer-divide-by-zero,alignment",
    "-fsanitize-undefined-trap-on-error"};

static void append(Words *words, const char *const *more, int count)
{
    for (int i = 0; i < count; i++)
        PUSH(*words, more[i]);
}

/* CC may hold a launcher or flags, with blanks between them. */
static Words split(const char *text)
{
    Words words = {0};
    char *rest = arena_format("%s", text ? text : "");
    for (const char *word; (word = strsep(&rest, " \t"));)
        if (*word)
            PUSH(words, word);
    return words;
}

static Words choose_command(const char *preferred, const char *other)
{
    Words chosen = split(getenv("CC"));
    if (chosen.count == 0)
        PUSH(chosen, find_command(preferred) ? preferred : other);
    return chosen;
}

static bool is_object(Product product)
{
    return product == PRODUCT_MAIN_OBJECT || product == PRODUCT_OBJECT;
}

static bool find_cuda(const char *root, const Options *options, Toolchain *toolchain)
{
    if (!*VIZ_NVCC)
        return complain(
            "this vizc was built without CUDA; install the CUDA Toolkit, 12.1 or later, and build vizc again");
    Words *command = &toolchain->compile_device;
    *command = split(getenv("NVCC"));
    if (command->count == 0)
        PUSH(*command, find_command(VIZ_NVCC) ? VIZ_NVCC : "nvcc");
    toolchain->device_compiler_path = find_command(command->items[0]);
    if (!toolchain->device_compiler_path)
        return complain("cannot find the CUDA compiler '%s'; install the CUDA Toolkit, or name its nvcc in NVCC",
                        command->items[0]);
    append(command, nvcc_flags, COUNT_OF(nvcc_flags));
    PUSH(*command, arena_format("-arch=%s", options->gpu ? options->gpu : "sm_75"));
    if (options->compile.debug)
        PUSH(*command, "-lineinfo");
    append(&toolchain->libraries, cuda_link_flags, COUNT_OF(cuda_link_flags));
    toolchain->adapter_library = arena_format("%s/lib/libviz_cuda.a", root);
    return access(toolchain->adapter_library, R_OK) == 0 || complain_of_errno("read", toolchain->adapter_library);
}

static bool find_mpi(const char *root, Toolchain *toolchain)
{
    if (!*mpi_link_flags[0])
        return complain("this vizc was built without MPI; install Open MPI's development files, and build vizc again");
    append(&toolchain->libraries, mpi_link_flags, COUNT_OF(mpi_link_flags));
    toolchain->network_library = arena_format("%s/lib/libviz_mpi.a", root);
    return access(toolchain->network_library, R_OK) == 0 || complain_of_errno("read", toolchain->network_library);
}

bool find_toolchain(const char *root, const Options *options, Product product, Toolchain *toolchain)
{
    *toolchain = (Toolchain){
        .product = product,
        .include_folder = arena_format("%s/include", root),
        .runtime_library = arena_format("%s/lib/libviz.a", root),
        .compile = choose_command(VIZ_DEFAULT_COMPILER, VIZ_DEFAULT_LINKER),
        .link = choose_command(VIZ_DEFAULT_LINKER, VIZ_DEFAULT_COMPILER),
        .verbose = options->verbose,
    };
    toolchain->compiler_path = find_command(toolchain->compile.items[0]);
    if (!toolchain->compiler_path)
        return complain("cannot find the C compiler '%s'; install clang or gcc, or name one in CC",
                        toolchain->compile.items[0]);
    if (access(toolchain->runtime_library, R_OK) != 0)
        return complain_of_errno("read", toolchain->runtime_library);
    append(&toolchain->compile, compile_flags, COUNT_OF(compile_flags));
    PUSH(toolchain->compile, arena_format("-march=%s", options->cpu));
    Words sanitizers = split(VIZ_SANITIZER_FLAGS);
    append(&toolchain->compile, sanitizers.items, sanitizers.count);
    if (options->compile.debug)
        PUSH(toolchain->compile, "-g");
    append(&toolchain->libraries, link_flags, COUNT_OF(link_flags));
    if (product != PRODUCT_EXECUTABLE)
        append(&toolchain->compile, library_flags, COUNT_OF(library_flags));
    if (options->compile.target == TARGET_CUDA && !find_cuda(root, options, toolchain))
        return false;
    if (options->compile.uses_mpi && !find_mpi(root, toolchain))
        return false;
    if (options->compile.target == TARGET_MOCK) {
        append(&toolchain->compile_device, toolchain->compile.items, toolchain->compile.count);
        append(&toolchain->compile_device, mock_flags, COUNT_OF(mock_flags));
    }
    /* gold links the runtime in half the time. */
    if (product == PRODUCT_EXECUTABLE && !getenv("CC") && !sanitizers.count && !toolchain->adapter_library &&
        find_command("ld.gold"))
        PUSH(toolchain->link, "-fuse-ld=gold");
    if (product == PRODUCT_SHARED)
        append(&toolchain->link, shared_flags, COUNT_OF(shared_flags));
    if (options->soname) {
        PUSH(toolchain->link, "-Xlinker");
        PUSH(toolchain->link, arena_format("-soname=%s", options->soname));
    }
    if (is_object(product))
        append(&toolchain->link, object_flags, COUNT_OF(object_flags));
    if (product == PRODUCT_MAIN_OBJECT)
        PUSH(toolchain->link, "-Wl,--undefined=main");
    return product != PRODUCT_OBJECT || find_command("objcopy") ||
           complain("cannot find objcopy, which --static needs; install binutils");
}

/* Hidden names would still clash with those of another such object in the same link. */
static bool hide_runtime(const Toolchain *toolchain, const char *object)
{
    const char *const words[] = {"objcopy", "--localize-hidden", object};
    Words command = {0};
    append(&command, words, COUNT_OF(words));
    return run_commands(&command, 1, toolchain->verbose);
}

static Words compile_command(Words compiler, const char *include, const char *source, const char *object)
{
    const char *const files[] = {"-I", include, "-c", source, "-o", object};
    Words command = {0};
    append(&command, compiler.items, compiler.count);
    append(&command, files, COUNT_OF(files));
    return command;
}

/* Each share pays for parsing the headers. In an object with `main`, the names that join the shares would stay global.
 */
static int share_count(const Toolchain *toolchain, const char *c_text)
{
    if (toolchain->compile_device.count || toolchain->product == PRODUCT_MAIN_OBJECT)
        return 1;
    int shares = 1, cores = usable_cores();
    for (size_t bytes = strlen(c_text);
         shares < cores && shares < MOST_SHARES && bytes / (shares + 1) >= LEAST_SHARE_BYTES;)
        shares++;
    return shares;
}

static bool link_objects(const Toolchain *toolchain, Words objects, const char *product)
{
    Words link = {0};
    append(&link, toolchain->link.items, toolchain->link.count);
    append(&link, (const char *const[]){"-o", product}, 2);
    append(&link, objects.items, objects.count);
    if (toolchain->adapter_library)
        PUSH(link, toolchain->adapter_library);
    if (toolchain->network_library)
        PUSH(link, toolchain->network_library);
    PUSH(link, toolchain->runtime_library);
    if (!is_object(toolchain->product))
        append(&link, toolchain->libraries.items, toolchain->libraries.count);
    return run_commands(&link, 1, toolchain->verbose) &&
           (toolchain->product != PRODUCT_OBJECT || hide_runtime(toolchain, product));
}

static bool compile_and_link(const Toolchain *toolchain, const char *c_text, const char *include, const char *folder,
                             const char *product)
{
    const char *source = arena_format("%s/program.c", folder);
    int shares = share_count(toolchain, c_text), count = shares + (toolchain->compile_device.count > 0);
    Words *commands = NEW_ARRAY(Words, count), objects = {0};
    for (int i = 0; i < count; i++) {
        PUSH(objects, arena_format("%s/program%d.o", folder, i));
        commands[i] = compile_command(i < shares ? toolchain->compile : toolchain->compile_device, include, source,
                                      objects.items[i]);
        if (shares > 1) {
            PUSH(commands[i], arena_format("-DVIZ_SHARES=%d", shares));
            PUSH(commands[i], arena_format("-DVIZ_SHARE=%d", i));
        }
    }
    return write_text_file(source, c_text) && run_commands(commands, count, toolchain->verbose) &&
           link_objects(toolchain, objects, product);
}

/* nvcc hands its paths to a shell, so it must see none that hold the user's names. */
static bool build_for_cuda(const Toolchain *toolchain, const char *c_text, const char *product)
{
    const char *chosen = getenv("TMPDIR"), *temporary = chosen && *chosen ? chosen : P_tmpdir;
    Workshop apart;
    if (!open_workshop(&apart, temporary))
        return complain_of_errno("write in", temporary);
    const char *include = arena_format("%s/include", apart.path);
    bool ok = (symlink(toolchain->include_folder, include) == 0 || complain_of_errno("write", include)) &&
              compile_and_link(toolchain, c_text, include, apart.path, product);
    close_workshop(&apart);
    return ok;
}

bool build_product(const Toolchain *toolchain, const char *c_text, const char *path)
{
    Workshop workshop;
    if (!open_workshop(&workshop, folder_of(path)))
        return complain_of_errno("write", path);
    const char *product = arena_format("%s/program", workshop.path);
    bool ok = toolchain->adapter_library
                  ? build_for_cuda(toolchain, c_text, product)
                  : compile_and_link(toolchain, c_text, toolchain->include_folder, workshop.path, product);
    ok = ok && (rename(product, path) == 0 || complain_of_errno("write", path));
    close_workshop(&workshop);
    return ok;
}
