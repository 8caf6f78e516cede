/* Numbers that follow their header, or are spread evenly over files that it names. A function that returns false or
 * NULL has left a message. */
#pragma once
#include "io/input.h"
#include "io/scanner.h"

typedef struct {
    enum { VIZ_ATTACHED, VIZ_ONE_FILE, VIZ_LISTED, VIZ_NUMBERED } storage;
    int64_t count;
    char name[PATH_MAX]; /* of the one file, or the pattern of those that are numbered */
    int32_t first, step;
    VizScanner list;  /* a line for each of those that are listed */
    bool lists_skips; /* each line starts with a number of bytes */
} VizSeries;

/* Takes a header's word as the one file's name. */
void viz_name_series(VizSeries *series, VizWord name);
/* If that name may be a pattern with a %d, it gives what follows the pattern; or else NULL. */
const char *viz_after_pattern(const VizSeries *series);
/* Takes that pattern for numbered files. The caller counts them. */
bool viz_number_series(VizWorld *world, VizSeries *series, int32_t first, int32_t step);

/* With no `part`, it only checks that the file is long enough. `skip` is the one that is listed, if any. */
typedef bool VizReadPart(void *context, const VizInputFile *file, int64_t skip, VizArray **part);

/* Checks all the files before it fills any memory. */
VizArray *viz_read_series(VizWorld *world, const VizInputFile *header, const VizSeries *series, VizReadPart *read,
                          void *context);
