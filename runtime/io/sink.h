/* Buffered output of text and numbers. Errors stay in the stream, for whoever closes it. */
#pragma once
#include "data/array.h"
#include <stdio.h>
#include <string.h>

enum { VIZ_SINK_BYTES = 1 << 16 };

typedef struct {
    VizWorld *world;
    FILE *stream;
    size_t length;
    uint64_t flushed; /* bytes so far */
    char bytes[VIZ_SINK_BYTES];
} VizSink;

static inline bool viz_writes_text(const VizSink *sink)
{
    return sink->world->encoding == VIZ_TEXT;
}

void viz_sink_flush(VizSink *sink);

/* Where the next `count` bytes go, which the caller must fill. There are at most VIZ_SINK_BYTES. */
static inline char *viz_sink_room(VizSink *sink, size_t count)
{
    if (count > VIZ_SINK_BYTES - sink->length)
        viz_sink_flush(sink);
    sink->length += count;
    return sink->bytes + sink->length - count;
}

void viz_put_bytes(VizSink *sink, const void *bytes, size_t count);

static inline void viz_put(VizSink *sink, const char *text)
{
    viz_put_bytes(sink, text, strlen(text));
}

static inline void viz_put_byte(VizSink *sink, char byte)
{
    *viz_sink_room(sink, 1) = byte;
}

/* For short texts. */
void viz_put_format(VizSink *sink, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* A name as one word of ASCII, which viz_unescape_word restores. One that is reserved has all its bytes escaped. */
void viz_put_escaped(VizSink *sink, const char *name, bool is_reserved);

void viz_put_integer(VizSink *sink, int64_t value);
/* With blanks between them, and nothing after. */
void viz_put_decimals(VizSink *sink, const void *data, VizSampleType type, int64_t count);
/* In lines. */
void viz_put_text_array(VizSink *sink, const VizArray *array);
void viz_put_binary(VizSink *sink, const void *data, VizSampleType type, int64_t count, bool is_big_endian);

static inline const char *viz_element_at(const VizArray *array, int64_t index)
{
    return (const char *)array->data + (size_t)index * viz_array_element_bytes(array);
}
