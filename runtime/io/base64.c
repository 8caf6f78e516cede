#include "io/base64.h"

static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
enum { NOT_A_DIGIT = 64 };

bool viz_decode_base64(VizWorld *world, VizBase64 *text, void *to, size_t count)
{
    uint8_t values[256];
    memset(values, NOT_A_DIGIT, sizeof values);
    for (uint8_t i = 0; alphabet[i]; i++)
        values[(uint8_t)alphabet[i]] = i;

    const uint8_t *next = (const uint8_t *)text->next, *end = (const uint8_t *)text->end;
    for (uint8_t *byte = to, *last = byte + count; byte < last;) {
        for (; text->bit_count == 0 && last - byte >= 3 && end - next >= 4; byte += 3, next += 4) {
            uint32_t a = values[next[0]], b = values[next[1]], c = values[next[2]], d = values[next[3]];
            if ((a | b | c | d) & NOT_A_DIGIT)
                break;
            uint32_t bits = a << 18 | b << 12 | c << 6 | d;
            memcpy(byte, (uint8_t[]){bits >> 16, bits >> 8, bits}, 3);
        }
        if (byte == last)
            break;
        if (next == end || *next == '<')
            return viz_fail(world, "the data is cut short");
        uint8_t character = *next++;
        if (character == '=') {
            text->bit_count = 0;
        } else if (values[character] != NOT_A_DIGIT) {
            text->bits = text->bits << 6 | values[character];
            text->bit_count += 6;
        } else if (!viz_is_blank((char)character)) {
            return viz_fail(world, "the byte %d is not part of base64", character);
        }
        if (text->bit_count >= 8) {
            text->bit_count -= 8;
            *byte++ = (uint8_t)(text->bits >> text->bit_count);
        }
    }
    text->next = (const char *)next;
    return true;
}

static inline void encode_three(char *to, const uint8_t *from)
{
    uint32_t bits = (uint32_t)(from[0] << 16 | from[1] << 8 | from[2]);
    for (int i = 0; i < 4; i++)
        to[i] = alphabet[bits >> (18 - 6 * i) & 63];
}

void viz_put_base64(VizSink *sink, const void *bytes, size_t count)
{
    const uint8_t *from = bytes;
    while (count >= 3) {
        size_t groups = count / 3 < VIZ_SINK_BYTES / 4 ? count / 3 : VIZ_SINK_BYTES / 4;
        char *to = viz_sink_room(sink, 4 * groups);
        for (size_t i = 0; i < groups; i++)
            encode_three(to + 4 * i, from + 3 * i);
        from += 3 * groups;
        count -= 3 * groups;
    }
    if (count == 0)
        return;
    char *to = viz_sink_room(sink, 4);
    encode_three(to, (uint8_t[]){from[0], count > 1 ? from[1] : 0, 0});
    memset(to + count + 1, '=', 3 - count);
}
