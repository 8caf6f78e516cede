#include "app/help.h"
#include "app/options.h"
#include "app/results.h"
#include "app/values.h"
#include <inttypes.h>

enum { TEXT_COLUMN = 32 };

/* Moves to the second column, from a line that has `length` bytes. */
static void next_column(int length)
{
    if (length > TEXT_COLUMN - 2) {
        putchar('\n');
        length = 0;
    }
    printf("%*s", TEXT_COLUMN - length, "");
}

static void print_input(VizWorld *world, int input)
{
    const VizPort *port = &world->program->inputs[input];
    next_column(printf("  -%s %s", port->name, port->type_name));
    if (port->description)
        printf("%s ", port->description);
    if (port->default_file) {
        printf("(default: %s)\n", port->default_file);
    } else if (!port->has_default) {
        printf(port->kind == VIZ_VALUE ? "(required)\n" : "(a file, required)\n");
    } else if (port->kind == VIZ_VALUE) {
        printf("(default: ");
        viz_spell_value(stdout, world, input);
        printf(")\n");
    } else if (port->kind != VIZ_IMAGE && port->kind != VIZ_MESH) {
        printf("(a file; default: a sequence of %" PRId64 ")\n",
               viz_array_length(viz_world_input(world, input)->array));
    } else {
        printf("(a file, optional)\n");
    }
}

/* `output` is the name that follows each form, or NULL. A short form that an input has taken is left out. */
static void print_option(const VizProgram *program, const VizOption *option, const char *output)
{
    static const char *const values[] = {[VIZ_OPTION_FLAG] = "",
                                         [VIZ_OPTION_COUNT] = " N",
                                         [VIZ_OPTION_SIZE] = " SIZE",
                                         [VIZ_OPTION_FILE] = " FILE",
                                         [VIZ_OPTION_ENCODING] = " NAME"};
    const char *joint = output ? "-" : "", *name = output ? output : "";
    int length = printf("  ");
    if (option->short_form && (output || viz_find_input(program, option->short_form) < 0))
        length += printf("%s%s%s, ", option->short_form, joint, name);
    next_column(length + printf("%s%s%s%s", option->long_form, joint, name, values[option->kind]));
    printf("%s\n", option->help);
}

static void print_output(const VizProgram *program, const VizPort *port)
{
    printf("\nOutput %s (%s), by default in ", port->name, port->type_name);
    if (port->in_strands && port->kind == VIZ_SEQUENCE)
        printf("%s-len.nrrd and %s-data.nrrd, for which FILE is a stem:\n", port->name, port->name);
    else
        printf("%s%s:\n", port->name, viz_default_extension(program, port));
    for (const VizOption *option = viz_output_options; option->long_form; option++)
        if (port->in_strands || option->offset != offsetof(VizDestination, snapshot_stem))
            print_option(program, option, program->output_count > 1 ? port->name : NULL);
}

void viz_print_help(VizWorld *world, const char *command)
{
    const VizProgram *program = world->program;
    printf("Usage: %s %s[OPTION]...\n", command, program->input_count ? "[-INPUT VALUE...]... " : "");
    if (program->input_count)
        printf("\nInputs:\n");
    for (int i = 0; i < program->input_count; i++)
        print_input(world, i);
    for (int i = 0; i < program->output_count; i++)
        print_output(program, &program->outputs[i]);
    printf("\nOptions:\n");
    for (const VizOption *option = viz_run_options; option->long_form; option++)
        print_option(program, option, NULL);
}
