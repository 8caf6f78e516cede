/* Bytes as text, 3 to each 4 characters. */
#pragma once
#include "io/scanner.h"
#include "io/sink.h"

/* It passes over blanks, and reads on after padding, since writers may encode an array in several parts. */
typedef struct {
    const char *next, *end;
    uint32_t bits; /* the last `bit_count` have been read and not yet given */
    int bit_count;
} VizBase64;

/* False after a message. */
bool viz_decode_base64(VizWorld *world, VizBase64 *text, void *to, size_t count);

/* Pads the text, so only the last of several parts may have a count that is not a multiple of 3. */
void viz_put_base64(VizSink *sink, const void *bytes, size_t count);
