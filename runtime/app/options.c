/* No getopt serves here: -limit may differ from --limit, abbreviations are errors, and "-eye 6 -9 2" has three values.
 */
#include "app/options.h"
#include "app/suggest.h"
#include "app/values.h"
#include "io/words.h"
#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_THREADS = 4096 };

#define ENCODINGS "raw, text, base64, zlib, lz4 or lzma"
#define AT(member) offsetof(VizOptions, member)
const VizOption viz_run_options[] = {
    {"-h", "--help", VIZ_OPTION_FLAG, AT(help), 0, "show this help"},
    {"-l", "--limit", VIZ_OPTION_COUNT, AT(limit), INT64_MAX, "stop after N super-steps; 0 is no limit"},
    {"-n", "--nworkers", VIZ_OPTION_COUNT, AT(threads), MOST_THREADS, "use N threads; 0 is every core"},
    {"-s", "--snapshot", VIZ_OPTION_COUNT, AT(snapshot_period), INT64_MAX, "save the strands every N super-steps"},
    {"-print", "--print", VIZ_OPTION_FILE, AT(print_file), 0, "where print writes; - is standard output"},
    {"-t", "--timing", VIZ_OPTION_FLAG, AT(timing), 0, "print the seconds of computation, as usr=SECONDS"},
    {"-v", "--verbose", VIZ_OPTION_FLAG, AT(verbose), 0, "report stages and counts on standard error"},
    {NULL, "--encoding", VIZ_OPTION_ENCODING, AT(encoding), 0,
     "write meshes, and images where the format can, as " ENCODINGS},
    {NULL, "--memory", VIZ_OPTION_SIZE, AT(memory), 0, "stream images so that data takes about SIZE, as in 512M or 2G"},
    {NULL, "--blocks", VIZ_OPTION_COUNT, AT(blocks), INT32_MAX, "run each launch as N separate blocks"},
    {0},
};

const VizOption viz_output_options[] = {
    {"-o", "--output", VIZ_OPTION_FILE, offsetof(VizDestination, file), 0,
     "where it goes, in the format of its extension; - is standard output"},
    {"-sp", "--snapshot-prefix", VIZ_OPTION_FILE, offsetof(VizDestination, snapshot_stem), 0,
     "how the names of its snapshots start"},
    {0},
};

typedef struct {
    VizWorld *world;
    VizOptions *options;
    char **next, **end; /* the words that are left */
    bool *is_given;     /* by input */
} Parser;

int viz_find_input(const VizProgram *program, const char *word)
{
    for (int i = 0; word[0] == '-' && i < program->input_count; i++)
        if (strcmp(word + 1, program->inputs[i].name) == 0)
            return i;
    return -1;
}

/* What follows a form of the option in `word`; or NULL if it starts with neither. */
static const char *after_form(const VizOption *option, const char *word)
{
    const char *form = word[0] && word[1] == '-' ? option->long_form : option->short_form;
    return form && strncmp(word, form, strlen(form)) == 0 ? word + strlen(form) : NULL;
}

/* A value may follow an option of two dashes after "=". */
static bool ends_option(const char *word, const char *rest)
{
    return *rest == '\0' || (*rest == '=' && word[1] == '-');
}

/* K, M, G and T are powers of 1024, with or without a B or an iB. */
static bool parse_size(const char *text, int64_t *bytes)
{
    static const char units[] = "KMGT";
    char *rest;
    double size = strtod(text, &rest);
    const char *unit = *rest ? strchr(units, toupper((unsigned char)*rest)) : NULL;
    if (unit)
        size = ldexp(size, 10 * (int)(unit - units + 1));
    rest += unit != NULL;
    bool is_size =
        size >= 1 && size < 0x1p62 && (!*rest || !strcasecmp(rest, "B") || (unit && !strcasecmp(rest, "iB")));
    *bytes = is_size ? (int64_t)size : 0;
    return is_size;
}

static bool set_encoding(VizWorld *world, VizEncoding *encoding, const char *name)
{
    static const char *const names[] = {[VIZ_RAW] = "raw",   [VIZ_TEXT] = "text", [VIZ_BASE64] = "base64",
                                        [VIZ_ZLIB] = "zlib", [VIZ_LZ4] = "lz4",   [VIZ_LZMA] = "lzma"};
    for (*encoding = VIZ_RAW; *encoding <= VIZ_LZMA; ++*encoding)
        if (strcmp(name, names[*encoding]) == 0)
            return true;
    return viz_fail(world, "--encoding is " ENCODINGS ", and not '%s'", name);
}

static bool set_option(Parser *parser, const VizOption *option, void *record, const char *word, const char *rest)
{
    void *place = (char *)record + option->offset;
    int name_length = (int)(rest - word);
    if (option->kind == VIZ_OPTION_FLAG) {
        *(bool *)place = true;
        return !*rest || viz_fail(parser->world, "%.*s takes no value", name_length, word);
    }
    if (!*rest && parser->next == parser->end)
        return viz_fail(parser->world, "%s needs %s", word, option->kind == VIZ_OPTION_COUNT ? "a number" : "a name");
    const char *value = *rest ? rest + 1 : *parser->next++;
    if (option->kind == VIZ_OPTION_FILE) {
        *(const char **)place = value;
        return true;
    }
    if (option->kind == VIZ_OPTION_ENCODING)
        return set_encoding(parser->world, place, value);
    if (option->kind == VIZ_OPTION_SIZE)
        return parse_size(value, place) ||
               viz_fail(parser->world, "%.*s needs a size in bytes, as in 64K, 512M or 2G, and not '%s'", name_length,
                        word, value);
    int64_t *count = place;
    if (!viz_parse_number(value, count, VIZ_INT64, 0) || *count < 0)
        return viz_fail(parser->world, "%.*s needs a whole number, 0 or more, and not '%s'", name_length, word, value);
    return *count <= option->greatest ||
           viz_fail(parser->world, "%.*s may be at most %" PRId64, name_length, word, option->greatest);
}

static bool set_input(Parser *parser, int input)
{
    VizWorld *world = parser->world;
    const VizPort *port = &world->program->inputs[input];
    int count = port->kind == VIZ_VALUE ? port->width : 1;
    char **words = parser->next;
    if (parser->end - words < count) {
        if (port->kind != VIZ_VALUE)
            return viz_fail(world, "-%s (%s) needs a file name", port->name, port->type_name);
        return viz_fail(world, "-%s (%s) needs %d value%s", port->name, port->type_name, count, count > 1 ? "s" : "");
    }
    parser->next += count;
    parser->is_given[input] = true;
    if (port->kind != VIZ_VALUE) {
        parser->options->input_files[input] = *words;
        return true;
    }
    return viz_set_from_words(world, input, words) || viz_fail_within(world, "-%s (%s)", port->name, port->type_name);
}

static bool refuse_word(VizWorld *world, const char *word)
{
    if (word[0] != '-')
        return viz_fail(world, "unexpected argument '%s'; an input is given as -NAME VALUE, and --help lists them",
                        word);
    VizSuggestion suggestion = viz_suggest_option(world->program, word);
    if (suggestion.spelling[0])
        return viz_fail(world, "unknown option '%s'; did you mean '%s'?", word, suggestion.spelling);
    return viz_fail(world, "unknown option '%s'; --help lists the inputs and options", word);
}

static bool set_sole_output(Parser *parser, const VizOption *option, const char *word, const char *rest)
{
    const VizProgram *program = parser->world->program;
    int length = (int)(rest - word);
    if (program->output_count == 0)
        return viz_fail(parser->world, "%.*s has no use: the program has no output", length, word);
    if (program->output_count > 1)
        return viz_fail(parser->world, "the program has %d outputs, so %.*s needs a name, as in %.*s-%s",
                        program->output_count, length, word, length, word, program->outputs[0].name);
    return set_option(parser, option, parser->options->destinations, word, rest);
}

static bool parse_word(Parser *parser, const char *word)
{
    const VizProgram *program = parser->world->program;
    int input = viz_find_input(program, word);
    if (input >= 0)
        return set_input(parser, input);
    for (const VizOption *option = viz_run_options; option->long_form; option++) {
        const char *rest = after_form(option, word);
        if (rest && ends_option(word, rest))
            return set_option(parser, option, parser->options, word, rest);
    }
    for (const VizOption *option = viz_output_options; option->long_form; option++) {
        const char *rest = after_form(option, word);
        if (rest && ends_option(word, rest))
            return set_sole_output(parser, option, word, rest);
        for (int i = 0; rest && *rest == '-' && i < program->output_count; i++) {
            size_t length = strlen(program->outputs[i].name);
            if (strncmp(rest + 1, program->outputs[i].name, length) == 0 && ends_option(word, rest + 1 + length))
                return set_option(parser, option, &parser->options->destinations[i], word, rest + 1 + length);
        }
    }
    return refuse_word(parser->world, word);
}

/* Checks now, before any large file is read, what setting up the world would find later. */
static bool check_inputs(const Parser *parser)
{
    const VizProgram *program = parser->world->program;
    const char *reader = NULL;
    for (int i = 0; i < program->input_count; i++) {
        const VizPort *port = &program->inputs[i];
        const char **file = &parser->options->input_files[i];
        if (!parser->is_given[i] && !port->has_default && !port->default_file)
            return viz_fail(parser->world, "-%s (%s) must be given, since it has no default", port->name,
                            port->type_name);
        if (!*file)
            *file = port->default_file;
        if (*file && strcmp(*file, "-") == 0) {
            if (reader)
                return viz_fail(parser->world, "-%s and -%s cannot both read standard input", reader, port->name);
            reader = port->name;
        }
    }
    return true;
}

bool viz_parse_options(VizWorld *world, int argc, char **argv, VizOptions *options)
{
    const VizProgram *program = world->program;
    *options = (VizOptions){
        .command = argc > 0 ? basename(argv[0]) : program->name,
        .threads = program->default_threads,
        .print_file = "-",
        .destinations = calloc(program->output_count + 1, sizeof *options->destinations),
        .input_files = calloc(program->input_count + 1, sizeof *options->input_files),
    };
    Parser parser = {world, options, argv + 1, argv + argc, calloc(program->input_count + 1, sizeof(bool))};
    bool ok = options->destinations && options->input_files && parser.is_given;
    if (!ok)
        viz_fail_memory(world);
    while (ok && !options->help && parser.next < parser.end)
        ok = parse_word(&parser, *parser.next++);
    ok = ok && (options->help || check_inputs(&parser));
    free(parser.is_given);
    return ok;
}

void viz_free_options(VizOptions *options)
{
    free(options->destinations);
    free(options->input_files);
}
