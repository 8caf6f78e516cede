/* Running a program's strands, and reading their outputs. False means that the world holds a message. */
#pragma once
#include "viz/host.h"
#include "viz/program.h"

/* Takes super-steps until no strand is active or, if `limit` is not 0, until it has taken that many. It starts the
 * strands if need be, and may be called again. */
bool viz_strands_run(VizWorld *world, int64_t limit, int64_t *steps_taken);

/* An output, in creation order. The arrays are the caller's to release. One may be the column itself, so it must be
 * released or copied before the strands run again. */
typedef struct {
    VizArray *values;     /* an element for each strand; of a dynamic sequence, all its elements in strand order */
    VizArray *spans;      /* of a dynamic sequence, each strand's offset and length as two VIZ_INT32; otherwise NULL */
    int64_t strand_count; /* the product of the sizes, which may be 0 */
    int axis_count;       /* a grid has an axis for each iterator, the last first; a collection has one */
    const int64_t *sizes; /* valid until the next call */
} VizStrandOutput;

/* A result holds a grid's strands or a collection's stable ones. A snapshot holds all living strands. */
bool viz_strands_gather(VizWorld *world, const VizPort *port, bool snapshot, VizStrandOutput *output);
