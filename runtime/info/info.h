/* `vizc info`: what a file holds, and the declaration that reads it. It is a program of its own, since the compiler
 * does not link the runtime. */
#pragma once
#include "io/format.h"

/* The compiler's limits on a struct and a tensor, which a declaration must keep to. */
enum { MOST_MEMBERS = 1024, MOST_TENSOR_NUMBERS = 4096 };

/* report.c: lines of a label and its text. */
void report_label(const char *label);
void report_line(const char *label, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* With a '?' for each control character, which a terminal would obey. */
void report_name(const char *name);
/* As in "64 x 64 x 93". */
void report_sizes(const int64_t *sizes, int count);
void report_orientation(const VizOrientation *orientation, int dimension);
void report_frame(VizFrame frame);
/* The least and the greatest number, and how many are NaN. It ends the line. */
void report_range(const VizArray *numbers);
/* Declarations. Nine components are a matrix. */
void report_image_input(int dimension, int64_t components);
void report_sequence_input(VizSampleType type, int64_t width);

/* `is_plain` for a format that does not say what its axes are. */
void describe_image(const VizContents *contents, bool is_plain);
void describe_mesh(const VizMesh *mesh);
/* False after a message. */
bool describe_table(VizWorld *world, const VizInputFile *file);
