/* The binary numbers that follow a header, plain or deflated. A function that returns false or NULL has left a message.
 */
#pragma once
#include "data/array.h"
#include "io/input.h"

typedef struct {
    VizSampleType type;
    int64_t count;
    bool is_big_endian, is_deflated;
    int64_t offset; /* in the file */
    int64_t skip;   /* in a deflated stream, where it may count from the end */
} VizPayload;

int64_t viz_payload_bytes(const VizPayload *payload);
/* Makes a negative `skip`, which counts from the end of `length` bytes at -1, count from their start. */
bool viz_resolve_skip(VizWorld *world, int64_t *skip, int64_t length, int64_t wanted);

/* The product of a header's sizes, if so many numbers could be in a file. */
bool viz_count_numbers(VizWorld *world, const int64_t *sizes, int axis_count, int64_t *count);
/* An array to be filled with so many, if the machine has room. */
VizArray *viz_new_numbers(VizWorld *world, VizSampleType type, int64_t count);

/* Whether the file has so many bytes from `offset` on. */
bool viz_check_length(VizWorld *world, const VizInputFile *file, int64_t offset, int64_t needed);
/* Whether the file is long enough to hold the payload. */
bool viz_check_payload(VizWorld *world, const VizInputFile *file, const VizPayload *payload);
/* Checks that first. Numbers that need no change are mapped. */
VizArray *viz_read_payload(VizWorld *world, const VizInputFile *file, const VizPayload *payload);

/* Floats, from the bits of reals of half their size. Consumes `halves`, or passes on its failure. */
VizArray *viz_widen_halves(VizArray *halves);
