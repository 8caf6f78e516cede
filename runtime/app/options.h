/* An executable's command line. */
#pragma once
#include "data/world.h"

/* Where one output goes. Either may be NULL, for the default. */
typedef struct {
    const char *file, *snapshot_stem;
} VizDestination;

typedef struct {
    const char *command; /* the executable's name, for messages */
    bool help, timing, verbose;
    int64_t limit, threads, snapshot_period, blocks, memory;
    const char *print_file;
    VizEncoding encoding;
    VizDestination *destinations; /* by output */
    const char **input_files;     /* by input: the given file, the default one, or NULL */
} VizOptions;

typedef enum { VIZ_OPTION_FLAG, VIZ_OPTION_COUNT, VIZ_OPTION_SIZE, VIZ_OPTION_FILE, VIZ_OPTION_ENCODING } VizOptionKind;

typedef struct {
    const char *short_form, *long_form; /* with their dashes; the first may be NULL */
    VizOptionKind kind;
    size_t offset; /* of a member of VizOptions, or of a string in VizDestination */
    int64_t greatest;
    const char *help;
} VizOption;

/* Each ends with a row that has no long form. An output's option may have "-NAME" added. */
extern const VizOption viz_run_options[], viz_output_options[];

/* The input that a word such as "-eye" names, or -1. */
int viz_find_input(const VizProgram *program, const char *word);

/* Sets the world's inputs that are not files, and fills in `options`, which is to be freed whatever the result. */
bool viz_parse_options(VizWorld *world, int argc, char **argv, VizOptions *options);
void viz_free_options(VizOptions *options);
