#include "io/sink.h"
#include "io/decimal.h"
#include "io/scanner.h"
#include <stdarg.h>

enum { FORMATTED_BYTES = 256, NUMBERS_IN_LINE = 9 };

static void write_out(VizSink *sink, const void *bytes, size_t count)
{
    if (!ferror(sink->stream))
        fwrite(bytes, 1, count, sink->stream);
    sink->flushed += count;
}

void viz_sink_flush(VizSink *sink)
{
    write_out(sink, sink->bytes, sink->length);
    sink->length = 0;
}

void viz_put_bytes(VizSink *sink, const void *bytes, size_t count)
{
    if (count <= VIZ_SINK_BYTES) {
        memcpy(viz_sink_room(sink, count), bytes, count);
        return;
    }
    viz_sink_flush(sink);
    write_out(sink, bytes, count);
}

void viz_put_format(VizSink *sink, const char *format, ...)
{
    char text[FORMATTED_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    viz_put(sink, text);
}

void viz_put_escaped(VizSink *sink, const char *name, bool is_reserved)
{
    if (!*name)
        viz_put(sink, "%00");
    for (; *name; name++)
        if (is_reserved || *name <= ' ' || *name > '~' || *name == '%' || *name == '"')
            viz_put_format(sink, "%%%02X", (unsigned char)*name);
        else
            viz_put_byte(sink, *name);
}

static void end_at(VizSink *sink, const char *end)
{
    sink->length = (size_t)(end - sink->bytes);
}

void viz_put_integer(VizSink *sink, int64_t value)
{
    end_at(sink, viz_spell_integer(viz_sink_room(sink, VIZ_DECIMAL_BYTES), value));
}

void viz_put_decimals(VizSink *sink, const void *data, VizSampleType type, int64_t count)
{
    for (int64_t i = 0; i < count; i++) {
        char *to = viz_sink_room(sink, VIZ_DECIMAL_BYTES + 1);
        *to = ' ';
        end_at(sink, viz_spell_decimal(to + (i > 0), viz_sample_load(data, type, i), type));
    }
}

void viz_put_text_array(VizSink *sink, const VizArray *array)
{
    int64_t count = array->length * array->width;
    for (int64_t first = 0; first < count; first += NUMBERS_IN_LINE) {
        viz_put_decimals(sink, (const char *)array->data + (size_t)first * viz_sample_bytes(array->type), array->type,
                         count - first < NUMBERS_IN_LINE ? count - first : NUMBERS_IN_LINE);
        viz_put_byte(sink, '\n');
    }
}

void viz_put_binary(VizSink *sink, const void *data, VizSampleType type, int64_t count, bool is_big_endian)
{
    size_t size = viz_sample_bytes(type), total = (size_t)count * size;
    if (size == 1 || is_big_endian == VIZ_IS_BIG_ENDIAN) {
        viz_put_bytes(sink, data, total);
        return;
    }
    for (size_t done = 0; done < total; done += VIZ_SINK_BYTES) {
        size_t bytes = total - done < VIZ_SINK_BYTES ? total - done : VIZ_SINK_BYTES;
        viz_copy_in_order(viz_sink_room(sink, bytes), (const char *)data + done, type, bytes / size, is_big_endian);
    }
}
