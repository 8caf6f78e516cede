/* The inner loop of a query, which tests candidates a vector at a time. Every version gives the same list. */
#pragma once
#include "strands/shapes.h"
#include "strands/survey.h"

/* The slots from `begin` up to `end`. */
typedef struct {
    int32_t begin, end;
} VizRun;

/* One lane's query. Its reals have values of the program's precision. */
typedef struct {
    const VizShape *shape;
    double centre[3];
    int32_t own_slot;
    const VizRun *runs;
    int run_count;
} VizSearch;

/* Lists the slots within the shape, in the order of the runs, and returns how many there are. `found` has room for all
 * the runs' slots and VIZ_MAX_LANES more. */
typedef int32_t VizFilter(const VizPositions *positions, const VizSearch *search, int32_t *found);

typedef enum { VIZ_BASELINE, VIZ_AVX2, VIZ_AVX512 } VizInstructions;

VizInstructions viz_widest_instructions(void);
VizFilter *viz_filter(VizInstructions instructions, bool is_double);
