#include "driver/options.h"
#include "driver/system.h"
#include <ctype.h>
#include <getopt.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef enum {
    FLAG_DEBUG = 'g',
    FLAG_HELP = 'h',
    FLAG_OUTPUT = 'o',
    FLAG_CACHED = 256,
    FLAG_CHECK,
    FLAG_CPU,
    FLAG_DEPFILE,
    FLAG_DOUBLE,
    FLAG_DUMP_IR,
    FLAG_EMIT_C,
    FLAG_EXEC,
    FLAG_EXPLAIN,
    FLAG_GPU,
    FLAG_LANES,
    FLAG_LONG_INT,
    FLAG_MPI,
    FLAG_NAMESPACE,
    FLAG_NEVER_NEEDED,
    FLAG_OBJECT,
    FLAG_PORT,
    FLAG_PRINT_PREFIX,
    FLAG_PYTHON,
    FLAG_SCALAR,
    FLAG_SKIP_PASS,
    FLAG_SONAME,
    FLAG_STATIC,
    FLAG_TARGET,
    FLAG_VERBOSE,
    FLAG_VERIFY_IR,
    FLAG_VERSION,
} Flag;

static const struct option flags[] = {
    {"cached", no_argument, NULL, FLAG_CACHED},
    {"check", no_argument, NULL, FLAG_CHECK},
    {"cpu", required_argument, NULL, FLAG_CPU},
    {"debug", no_argument, NULL, FLAG_DEBUG},
    {"depfile", required_argument, NULL, FLAG_DEPFILE},
    {"double", no_argument, NULL, FLAG_DOUBLE},
    {"dump-ir", required_argument, NULL, FLAG_DUMP_IR},
    {"emit-c", no_argument, NULL, FLAG_EMIT_C},
    {"exec", no_argument, NULL, FLAG_EXEC},
    {"explain", no_argument, NULL, FLAG_EXPLAIN},
    {"gpu", required_argument, NULL, FLAG_GPU},
    {"help", no_argument, NULL, FLAG_HELP},
    {"json", no_argument, NULL, FLAG_NEVER_NEEDED},
    {"lanes", required_argument, NULL, FLAG_LANES},
    {"log", no_argument, NULL, FLAG_NEVER_NEEDED},
    {"long-int", no_argument, NULL, FLAG_LONG_INT},
    {"mpi", no_argument, NULL, FLAG_MPI},
    {"namespace", required_argument, NULL, FLAG_NAMESPACE},
    {"object", no_argument, NULL, FLAG_OBJECT},
    {"output", required_argument, NULL, FLAG_OUTPUT},
    {"port", required_argument, NULL, FLAG_PORT},
    {"print-prefix", no_argument, NULL, FLAG_PRINT_PREFIX},
    {"python", no_argument, NULL, FLAG_PYTHON},
    {"scalar", no_argument, NULL, FLAG_SCALAR},
    {"skip-pass", required_argument, NULL, FLAG_SKIP_PASS},
    {"snapshot", no_argument, NULL, FLAG_NEVER_NEEDED},
    {"soname", required_argument, NULL, FLAG_SONAME},
    {"static", no_argument, NULL, FLAG_STATIC},
    {"stats", no_argument, NULL, FLAG_NEVER_NEEDED},
    {"target", required_argument, NULL, FLAG_TARGET},
    {"verbose", no_argument, NULL, FLAG_VERBOSE},
    {"verify-ir", no_argument, NULL, FLAG_VERIFY_IR},
    {"version", no_argument, NULL, FLAG_VERSION},
    {0},
};

static const char usage[] =
    "Usage: vizc run [OPTION]... PROGRAM [INPUT]...   compile, through a cache, and run\n"
    "       vizc view [OPTION]... PROGRAM [INPUT]...  the same, live in a browser\n"
    "       vizc --exec [OPTION]... PROGRAM           build an executable\n"
    "       vizc --object [OPTION]... PROGRAM         build that executable as STEM.o, for a build system to link\n"
    "       vizc [OPTION]... PROGRAM                  build a library: STEM.so, STEM.h and STEM.json\n"
    "       vizc --python [OPTION]... PROGRAM         build a Python package that holds that library\n"
    "       vizc --check [OPTION]... PROGRAM          only report errors\n"
    "       vizc --explain [OPTION]... PROGRAM        tell what became of each line\n"
    "       vizc --emit-c [OPTION]... PROGRAM         write the generated C\n"
    "       vizc info FILE...                         tell what a data file holds, and how to declare it\n"
    "\n"
    "PROGRAM is a .viz, .diderot or .ddro file. 'vizc run PROGRAM --help' lists its inputs.\n"
    "\n"
    "Options:\n"
    "  -o, --output=NAME  the executable, the library's stem, the package's folder or the C file; by default beside\n"
    "                     PROGRAM, and for C, standard output\n"
    "  --namespace=P      start a library's names with P_; by default, Diderot_\n"
    "  --static           make the library STEM.o, an object that holds the runtime\n"
    "  --soname=NAME      give the shared library the name by which its hosts look for it\n"
    "  --depfile=FILE     write a Make rule that lists PROGRAM and all that it imports; it needs -o\n"
    "  --cached           put the Python package, or with 'view' what the viewer runs, in the cache, and print its "
    "path\n"
    "  --port=N           serve the viewer on this port of 127.0.0.1; by default, on any that is free\n"
    "  --double           reals have 64 bits\n"
    "  --long-int         ints have 64 bits\n"
    "  --CNAME=VALUE      set the constant NAME\n"
    "  --target=TARGET    parallel or pthread, the default; sequential or c, for one thread unless -n asks for more;\n"
    "                     cuda, for an NVIDIA GPU; mock-device, a test fixture that takes a GPU's path on the CPU\n"
    "  --mpi              divide the work among the ranks that mpirun starts\n"
    "  --gpu=NAME         build for a GPU that nvcc's -arch names, such as native or sm_90; by default sm_75, whose\n"
    "                     code the driver adapts to any later GPU\n"
    "  --cpu=NAME         build for a CPU that the C compiler's -march names, such as x86-64-v3; by default, native\n"
    "  --lanes=N          run 1, 4, 8 or 16 elements at once; by default, as many as the CPU's vectors hold\n"
    "  --scalar           the same as --lanes=1\n"
    "  -g, --debug        add debug information, by the lines of PROGRAM\n"
    "  --dump-ir=PASS     print the IR after a pass, or after 'all'\n"
    "  --skip-pass=PASS   leave out an optional pass, or 'all' of them\n"
    "  --verify-ir        check the IR after every pass\n"
    "  --verbose          show the commands that build the program\n"
    "  --print-prefix     show the folder that vizc is installed in\n"
    "  -h, --help         show this help\n"
    "  --version          show the version\n"
    "Diderot's --json, --log, --snapshot and --stats are accepted, and never needed.\n"
    "\n"
    "Environment:\n"
    "  CC                 the C compiler; by default clang, or else cc\n"
    "  NVCC               the CUDA compiler; by default the one that vizc was built with, or else nvcc\n"
    "  VIZC_CACHE         the cache's folder; by default $XDG_CACHE_HOME/vizc, or ~/.cache/vizc\n";

static const char *pass_list(bool only_optional)
{
    const char *list = "";
    for (int i = 0; pass_name(i); i++)
        if (!only_optional || pass_is_optional(i))
            list = arena_format("%s%s%s", list, *list ? ", " : "", pass_name(i));
    return list;
}

void print_help(void)
{
    printf("%s\nPasses: %s\nOptional passes: %s\n", usage, pass_list(false), pass_list(true));
}

typedef struct {
    Options *options;
    const char *action_word; /* what chose the action, or NULL */
} Parser;

/* The words after the source are then the program's. */
static bool runs_program(const Options *options)
{
    return options->action == ACTION_RUN || options->action == ACTION_VIEW;
}

static bool choose_action(Parser *parser, Action action, const char *word)
{
    if (parser->action_word && parser->options->action != action)
        return complain("%s and %s cannot be used together", parser->action_word, word);
    parser->options->action = action;
    parser->action_word = word;
    return true;
}

static bool set_prefix(Options *options, const char *name)
{
    options->prefix = name;
    bool is_identifier = isalpha((unsigned char)*name) || *name == '_';
    for (const char *c = name; *c; c++)
        is_identifier &= isalnum((unsigned char)*c) || *c == '_';
    return is_identifier || complain("--namespace takes a C identifier, and not '%s'", name);
}

static bool set_text(const char **setting, const char *flag)
{
    *setting = optarg;
    return *optarg || complain("%s needs a value", flag);
}

static bool set_target(Options *options, const char *name)
{
    options->compile.is_sequential = strcmp(name, "sequential") == 0 || strcmp(name, "c") == 0;
    options->compile.target = strcmp(name, "cuda") == 0          ? TARGET_CUDA
                              : strcmp(name, "mock-device") == 0 ? TARGET_MOCK
                                                                 : TARGET_CPU;
    if (options->compile.is_sequential || options->compile.target != TARGET_CPU || strcmp(name, "parallel") == 0 ||
        strcmp(name, "pthread") == 0)
        return true;
    return complain("unknown target '%s'; the targets are parallel, sequential and cuda", name);
}

static bool set_lanes(Options *options, const char *word)
{
    static const int widths[] = {1, 4, 8, 16};
    for (int i = 0; i < COUNT_OF(widths); i++)
        if (strcmp(word, arena_format("%d", widths[i])) == 0) {
            options->compile.lanes = widths[i];
            return true;
        }
    return complain("--lanes takes 1, 4, 8 or 16, and not '%s'", word);
}

static bool set_port(Options *options, const char *word)
{
    char *end;
    long port = strtol(word, &end, 10);
    options->port = (int)port;
    if (options->action != ACTION_VIEW)
        return complain("--port goes with 'view'");
    return (isdigit((unsigned char)*word) && !*end && port <= UINT16_MAX) ||
           complain("--port takes a number up to %d, and not '%s'", UINT16_MAX, word);
}

static bool set_dumped_pass(Options *options, const char *name)
{
    bool exists = strcmp(name, "all") == 0;
    for (int i = 0; pass_name(i); i++)
        exists |= strcmp(name, pass_name(i)) == 0;
    options->compile.dump_ir = name;
    return exists || complain("unknown pass '%s'; --dump-ir takes all, or one of %s", name, pass_list(false));
}

static bool skip_pass(Options *options, const char *name)
{
    unsigned chosen = 0;
    for (int i = 0; pass_name(i); i++)
        if (pass_is_optional(i) && (strcmp(name, "all") == 0 || strcmp(name, pass_name(i)) == 0))
            chosen |= 1U << i;
    options->compile.skipped_passes |= chosen;
    return chosen ||
           complain("'%s' is not an optional pass; --skip-pass takes all, or one of %s", name, pass_list(true));
}

static bool add_constant(Options *options, const char *word)
{
    const char *setting = word + strlen("--C");
    if (setting[0] == '=' || !strchr(setting, '='))
        return complain("'%s' should have the form --CNAME=VALUE", word);
    PUSH(options->compile.frontend.constants, setting);
    return true;
}

static bool *switch_of(Options *options, int flag)
{
    switch (flag) {
    case FLAG_CACHED:
        return &options->is_cached;
    case FLAG_STATIC:
        return &options->is_static;
    case FLAG_DEBUG:
        return &options->compile.debug;
    case FLAG_DOUBLE:
        return &options->compile.frontend.use_double;
    case FLAG_LONG_INT:
        return &options->compile.frontend.long_int;
    case FLAG_MPI:
        return &options->compile.uses_mpi;
    case FLAG_VERBOSE:
        return &options->verbose;
    case FLAG_VERIFY_IR:
        return &options->compile.verify;
    default:
        return NULL;
    }
}

/* `word` is the argument that held the flag. */
static bool apply_flag(Parser *parser, int flag, const char *word)
{
    Options *options = parser->options;
    bool *setting = switch_of(options, flag);
    if (setting) {
        *setting = true;
        return true;
    }
    switch (flag) {
    case FLAG_CHECK:
        return choose_action(parser, ACTION_CHECK, "--check");
    case FLAG_EMIT_C:
        return choose_action(parser, ACTION_EMIT_C, "--emit-c");
    case FLAG_EXPLAIN:
        options->compile.explain = true;
        return choose_action(parser, ACTION_CHECK, "--explain");
    case FLAG_EXEC:
        return choose_action(parser, ACTION_EXEC, "--exec");
    case FLAG_OBJECT:
        return choose_action(parser, ACTION_OBJECT, "--object");
    case FLAG_HELP:
    case FLAG_PRINT_PREFIX:
    case FLAG_VERSION:
        options->action = flag == FLAG_HELP ? ACTION_HELP : flag == FLAG_VERSION ? ACTION_VERSION : ACTION_PREFIX;
        return true;
    case FLAG_CPU:
        return set_text(&options->cpu, "--cpu");
    case FLAG_GPU:
        return set_text(&options->gpu, "--gpu");
    case FLAG_DEPFILE:
        return set_text(&options->depfile, "--depfile");
    case FLAG_SONAME:
        return set_text(&options->soname, "--soname");
    case FLAG_PORT:
        return set_port(options, optarg);
    case FLAG_DUMP_IR:
        return set_dumped_pass(options, optarg);
    case FLAG_SKIP_PASS:
        return skip_pass(options, optarg);
    case FLAG_LANES:
        return set_lanes(options, optarg);
    case FLAG_SCALAR:
        return set_lanes(options, "1");
    case FLAG_TARGET:
        return set_target(options, optarg);
    case FLAG_OUTPUT:
        options->output = optarg;
        return true;
    case FLAG_PYTHON:
        return choose_action(parser, ACTION_PYTHON, "--python");
    case FLAG_NAMESPACE:
        return set_prefix(options, optarg);
    case FLAG_NEVER_NEEDED:
        return true;
    case ':':
        return complain("%s needs a value", word);
    default:
        return complain("unknown option '%s'; %s", word,
                        runs_program(options) ? "a program's inputs come after its name"
                                              : "'vizc --help' lists the options");
    }
}

static bool check_whole(const Parser *parser)
{
    Options *options = parser->options;
    if (!options->compile.frontend.path)
        return complain("no program was given; 'vizc --help' shows how");
    if (!parser->action_word && options->compile.dump_ir)
        options->action = ACTION_CHECK;
    if (options->is_static && options->action == ACTION_PYTHON)
        return complain("--python and --static cannot be used together");
    if (options->is_cached && options->action != ACTION_VIEW && (options->action != ACTION_PYTHON || options->output))
        return complain("--cached goes with --python, in place of -o");
    if (options->output && options->action == ACTION_RUN)
        return complain("with 'run', -o names the program's output, and comes after the program's name");
    if (options->action == ACTION_VIEW && (options->output || options->compile.dump_ir))
        return complain("'view' writes no file and no IR, so it takes neither -o nor --dump-ir");
    if (options->depfile && (!options->output || strcmp(options->output, "-") == 0 || options->action == ACTION_CHECK))
        return complain("--depfile describes the file that -o names, so it needs one to be written");
    if (options->gpu && options->compile.target != TARGET_CUDA)
        return complain("--gpu goes with --target=cuda");
    if (options->soname && (options->action != ACTION_LIBRARY || options->is_static))
        return complain("--soname goes with a shared library");
    return true;
}

bool parse_options(int argc, char **argv, Options *options)
{
    *options =
        (Options){.prefix = "Diderot", .cpu = "native", .command = joined((Words){(const char **)argv, argc, argc})};
    Parser parser = {.options = options};
    if (argc > 1 && (strcmp(argv[1], "run") == 0 || strcmp(argv[1], "view") == 0)) {
        choose_action(&parser, strcmp(argv[1], "run") == 0 ? ACTION_RUN : ACTION_VIEW, argv[1]);
        optind = 2;
    }
    /* getopt stops at each word that is not an option, since under `run` the rest belongs to the program. */
    while (optind < argc && !options->program_arguments) {
        int first = optind;
        const char *word = argv[optind];
        bool is_constant = strncmp(word, "--C", 3) == 0;
        int flag = is_constant ? 0 : getopt_long(argc, argv, "+:gho:", flags, NULL);
        if (is_constant) {
            optind++;
            if (!add_constant(options, word))
                return false;
        } else if (flag != -1) {
            if (!apply_flag(&parser, flag, word))
                return false;
            if (options->action == ACTION_HELP || options->action == ACTION_PREFIX ||
                options->action == ACTION_VERSION) {
                *options = (Options){.action = options->action};
                return true;
            }
        } else if (optind < argc) {
            if (options->compile.frontend.path)
                return complain("one program at a time, but both '%s' and '%s' were given",
                                options->compile.frontend.path, argv[optind]);
            if (runs_program(options))
                options->program_arguments = argv + optind;
            options->compile.frontend.path = argv[optind++];
        }
        for (int i = first; i < optind && flag != FLAG_PORT; i++)
            PUSH(options->compiler_words, argv[i]);
    }
    return check_whole(&parser);
}
