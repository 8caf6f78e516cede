#include "info/info.h"
#include "io/frames.h"
#include "io/grids.h"
#include "io/words.h"
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>

enum { LABEL_WIDTH = 12, BATCH = 1024 };

void report_label(const char *label)
{
    printf("%-*s", LABEL_WIDTH, label);
}

void report_line(const char *label, const char *format, ...)
{
    report_label(label);
    va_list arguments;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    putchar('\n');
}

void report_name(const char *name)
{
    for (; *name; name++)
        putchar((unsigned char)*name < ' ' || *name == '\x7F' ? '?' : *name);
}

void report_sizes(const int64_t *sizes, int count)
{
    report_label("sizes");
    for (int axis = 0; axis < count; axis++)
        printf("%s%" PRId64, axis ? " x " : "", sizes[axis]);
    putchar('\n');
}

static void report_vector(const double *numbers, int count)
{
    for (int i = 0; i < count; i++)
        printf("%s%.10g", i ? ", " : "(", numbers[i] + 0.0);
    putchar(')');
}

void report_frame(VizFrame frame)
{
    report_line("frame", "%s", frame == VIZ_FRAME_UNKNOWN ? "none" : viz_frame_name(frame));
}

void report_orientation(const VizOrientation *orientation, int dimension)
{
    const double(*m)[3] = orientation->to_world;
    report_frame(orientation->frame);
    report_label("origin");
    report_vector(orientation->origin, dimension);
    putchar('\n');
    report_label("spacing");
    for (int axis = 0; axis < dimension; axis++)
        printf("%.7g%s", viz_spacing(orientation, axis), axis + 1 < dimension ? " x " : "\n");
    report_label("axes");
    for (int axis = 0; axis < dimension && axis < 3; axis++) {
        report_vector((double[]){m[0][axis], m[1][axis], m[2][axis]}, dimension);
        putchar(axis + 1 < dimension ? ' ' : '\n');
    }
}

void report_range(const VizArray *numbers)
{
    double least = INFINITY, greatest = -INFINITY, batch[BATCH];
    int64_t total = numbers->length * numbers->width, nans = 0;
    for (int64_t first = 0; first < total; first += BATCH) {
        int64_t count = total - first < BATCH ? total - first : BATCH;
        viz_samples_cast(batch, VIZ_DOUBLE,
                         (const char *)numbers->data + (size_t)first * viz_sample_bytes(numbers->type), numbers->type,
                         count);
        for (int64_t i = 0; i < count; i++) {
            least = batch[i] < least ? batch[i] : least;
            greatest = batch[i] > greatest ? batch[i] : greatest;
            nans += isnan(batch[i]) != 0;
        }
    }
    VizSampleType shown = numbers->type == VIZ_FLOAT ? VIZ_FLOAT : VIZ_DOUBLE;
    if (nans < total) {
        viz_write_real(stdout, least, shown);
        printf(" to ");
        viz_write_real(stdout, greatest, shown);
    } else {
        printf("no values");
    }
    if (nans > 0)
        printf(", and %" PRId64 " NaN", nans);
    putchar('\n');
}

static void report_too_wide(const char *what)
{
    report_line("note", "%s may have at most %d numbers", what, MOST_TENSOR_NUMBERS);
}

void report_image_input(int dimension, int64_t components)
{
    if (components > MOST_TENSOR_NUMBERS)
        report_too_wide("a sample of an image");
    else if (components == 1 || components == 9)
        report_line("read with", "input image(%d)[%s] u;", dimension, components == 9 ? "3,3" : "");
    else
        report_line("read with", "input image(%d)[%" PRId64 "] u;", dimension, components);
}

void report_sequence_input(VizSampleType type, int64_t width)
{
    const char *scalar = viz_sample_is_real(type)                            ? "real"
                         : type == VIZ_UINT32 || viz_sample_bytes(type) == 8 ? "long"
                                                                             : "int";
    if (width == 1)
        report_line("read with", "input %s[] s;", scalar);
    else if (viz_sample_is_real(type) && width > MOST_TENSOR_NUMBERS)
        report_too_wide("a tensor in a sequence");
    else if (viz_sample_is_real(type))
        report_line("read with", width <= 4 ? "input vec%" PRId64 "[] s;" : "input tensor[%" PRId64 "][] s;", width);
    else
        report_line("read with", "input %s[%" PRId64 "][] s;", scalar, width);
}
