/* The ways to look at an output. A look is a JSON object with the `output`'s name, the `kind` of look, and its options:
 *
 *   picture   a grid of colours, as bytes     `axis` and `index` choose a slice of a volume
 *   samples   a grid, as reals                the same, and `component`; -1 is the norm
 *   shape     points, lines and triangles     `colouring` is the number of a field or another output; -1 is none
 *   table     rows of words                   `first` is the row to start at */
#pragma once
#include "viewer/session.h"

/* NULL if there is none. */
const VizPort *find_output(const Session *session, const char *name);
/* The kinds that suit an output, the best first. */
cJSON *looks_of(const VizProgram *program, const VizPort *port);
/* False after a message, as are the rest. */
bool add_look(Reply *reply, Session *session, const VizPort *port, const cJSON *look);

/* For the files that make each kind. */
typedef struct {
    Session *session;
    const VizPort *port;
    VizOutput view;
    const cJSON *options;
} Look;

bool add_picture(Reply *reply, const Look *look);
bool add_samples(Reply *reply, const Look *look);
bool add_shape(Reply *reply, const Look *look);
bool add_table(Reply *reply, const Look *look);

/* One number of an element, or for component -1 the norm of several. */
double element_value(const void *data, VizSampleType type, int width, int64_t element, int component);
/* Widens a range, which starts as {inf, -inf}, to hold a value if that is finite. */
void widen(double range[2], double value);
