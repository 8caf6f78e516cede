#include "support/unicode.h"
#include "support/arena.h"

int decode_character(const char *text, int *bytes)
{
    static const int least_code[] = {0, 0, 0x80, 0x800, 0x10000};
    int first = (unsigned char)text[0];
    *bytes = 1;
    if (first < 0x80)
        return first;
    if (first < 0xC0 || first >= 0xF8)
        return NOT_A_CHARACTER;
    int size = 2 + (first >= 0xE0) + (first >= 0xF0);
    int code = first & (0x7F >> size);
    for (int i = 1; i < size; i++) {
        if ((text[i] & 0xC0) != 0x80)
            return NOT_A_CHARACTER;
        code = code << 6 | (text[i] & 0x3F);
    }
    if (code < least_code[size] || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF))
        return NOT_A_CHARACTER;
    *bytes = size;
    return code;
}

/* wcwidth() would depend on the locale. */
int character_width(int code)
{
    static const struct {
        int first, last, width;
    } ranges[] = {
        {0x0300, 0x036F, 0},   /* combining accents */
        {0x1100, 0x115F, 2},   /* Hangul letters */
        {0x200B, 0x200F, 0},   /* zero-width spaces and marks */
        {0x20D0, 0x20FF, 0},   /* combining marks for symbols */
        {0x2E80, 0xA4CF, 2},   /* Chinese and Japanese */
        {0xAC00, 0xD7A3, 2},   /* Hangul syllables */
        {0xF900, 0xFAFF, 2},   /* more ideographs */
        {0xFE00, 0xFE0F, 0},   /* variation selectors */
        {0xFEFF, 0xFEFF, 0},   /* byte order mark */
        {0xFF01, 0xFF60, 2},   /* full-width forms */
        {0x1F300, 0x1FAFF, 2}, /* emoji */
        {0x20000, 0x3FFFD, 2}, /* rare ideographs */
    };
    for (int i = 0; i < COUNT_OF(ranges); i++)
        if (code >= ranges[i].first && code <= ranges[i].last)
            return ranges[i].width;
    return 1;
}
