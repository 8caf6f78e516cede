#include "data/text.h"
#include "blocks/ranks.h"
#include "data/strings.h"
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NUMBER_BYTES = 32 };

locale_t viz_enter_c_locale(void)
{
    /* The C library has this locale ready made, so asking for it is cheap and cannot fail. */
    return uselocale(newlocale(LC_ALL_MASK, "C", NULL));
}

void viz_leave_c_locale(locale_t previous)
{
    freelocale(uselocale(previous));
}

/* Where `length` more bytes go, which then count as written; or NULL if memory ran out. */
static char *lengthen(VizText *text, size_t length)
{
    if (length >= text->capacity - text->length) {
        size_t capacity = 2 * (text->length + length) + 256;
        char *larger = realloc(text->bytes, capacity);
        if (!larger)
            return NULL;
        text->bytes = larger;
        text->capacity = capacity;
    }
    text->length += length;
    return text->bytes + text->length - length;
}

bool viz_text_append(VizText *text, const char *bytes, size_t length)
{
    char *end = lengthen(text, length);
    if (end && length)
        memcpy(end, bytes, length);
    return end;
}

static bool append_string(VizText *text, const char *string)
{
    return viz_text_append(text, string, strlen(string));
}

bool viz_text_real(VizText *text, double value, VizSampleType type)
{
    char digits[NUMBER_BYTES];
    locale_t previous = viz_enter_c_locale();
    snprintf(digits, sizeof digits, "%.*g", type == VIZ_DOUBLE ? 17 : 9, isnan(value) ? NAN : value);
    viz_leave_c_locale(previous);
    return append_string(text, digits);
}

static bool append_integer(VizText *text, int64_t value, int64_t least_digits)
{
    char number[NUMBER_BYTES];
    int sign = value < 0, digits = snprintf(number, sizeof number, "%" PRId64, value) - sign;
    size_t zeros = least_digits > digits ? (size_t)(least_digits - digits) : 0;
    char *padding = zeros < INT32_MAX && viz_text_append(text, "-", (size_t)sign) ? lengthen(text, zeros) : NULL;
    if (padding)
        memset(padding, '0', zeros);
    return padding && append_string(text, number + sign);
}

static bool append_world_string(VizText *text, const VizWorld *world, int64_t number)
{
    char *end = lengthen(text, viz_string_length(world, number));
    if (end)
        viz_string_copy(world, number, end);
    return end;
}

/* Moves `values` past those that it takes. */
static bool append_value(VizText *text, const VizWorld *world, char conversion, const VizScalar **values)
{
    VizScalar value = *(*values)++;
    switch (conversion) {
    case 'b':
        return append_string(text, value.integer ? "true" : "false");
    case 'r':
        return viz_text_real(text, value.real, world->program->real_type);
    case 's':
        return append_world_string(text, world, value.integer);
    default:
        return append_integer(text, value.integer, conversion == 'p' ? (*values)++->integer : 0);
    }
}

bool viz_text_format(VizText *text, const VizWorld *world, const char *format, const VizScalar *values)
{
    for (const char *mark; (mark = strchr(format, '%')); format = mark + 2) {
        if (!viz_text_append(text, format, (size_t)(mark - format)))
            return false;
        if (!(mark[1] == '%' ? append_string(text, "%") : append_value(text, world, mark[1], &values)))
            return false;
    }
    return append_string(text, format);
}

void viz_text_free(VizText *text)
{
    free(text->bytes);
    *text = (VizText){0};
}

bool viz_write_text(VizWorld *world, const char *bytes, size_t length)
{
    if (viz_is_broken(world))
        return false;
    if (length == 0 || !world->printer || !viz_is_first_rank(world) ||
        world->printer(world->printer_data, bytes, length))
        return true;
    return viz_fail(world, "printed text could not be written");
}

bool viz_host_print(VizWorld *world, const char *format, const VizScalar *values)
{
    VizText text = {0};
    bool ok = viz_text_format(&text, world, format, values) ? viz_write_text(world, text.bytes, text.length)
                                                            : viz_fail_memory(world);
    viz_text_free(&text);
    return ok;
}

static int string_made_at(VizWorld *world, int site, int number)
{
    if (number < 0)
        viz_blame_site(world, site);
    return number;
}

int viz_host_format(VizWorld *world, int site, const char *format, const VizScalar *values)
{
    VizText text = {0};
    bool ok = viz_text_format(&text, world, format, values) || viz_fail_memory(world);
    int number = ok ? viz_intern_bytes(world, text.bytes, text.length) : -1;
    viz_text_free(&text);
    return string_made_at(world, site, number);
}

int viz_host_join(VizWorld *world, int site, int left, int right)
{
    return string_made_at(world, site, viz_join_strings(world, left, right));
}
