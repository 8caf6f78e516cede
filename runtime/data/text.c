#include "data/text.h"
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

bool viz_text_append(VizText *text, const char *bytes, size_t length)
{
    if (length == 0)
        return true;
    if (length > text->capacity - text->length) {
        size_t capacity = 2 * (text->length + length) + 256;
        char *larger = realloc(text->bytes, capacity);
        if (!larger)
            return false;
        text->bytes = larger;
        text->capacity = capacity;
    }
    memcpy(text->bytes + text->length, bytes, length);
    text->length += length;
    return true;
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

static bool append_value(VizText *text, const VizWorld *world, char conversion, VizScalar value)
{
    char digits[NUMBER_BYTES];
    switch (conversion) {
    case 'b':
        return append_string(text, value.integer ? "true" : "false");
    case 'r':
        return viz_text_real(text, value.real, world->program->real_type);
    case 's':
        return append_string(text, viz_string(world, value.integer));
    default:
        snprintf(digits, sizeof digits, "%" PRId64, value.integer);
        return append_string(text, digits);
    }
}

bool viz_text_format(VizText *text, const VizWorld *world, const char *format, const VizScalar *values)
{
    for (const char *mark; (mark = strchr(format, '%')); format = mark + 2) {
        if (!viz_text_append(text, format, (size_t)(mark - format)))
            return false;
        if (!(mark[1] == '%' ? append_string(text, "%") : append_value(text, world, mark[1], *values++)))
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
    if (length == 0 || !world->printer || world->printer(world->printer_data, bytes, length))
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

static void fail_requirement(VizWorld *world, const char *text, int64_t value, int64_t bound)
{
    viz_fail(world, "%s", "");
    for (const char *mark; (mark = strchr(text, '#')); text = mark + 1, value = bound)
        viz_fail(world, "%s%.*s%" PRId64, world->error, (int)(mark - text), text, value);
    viz_fail(world, "%s%s", world->error, text);
}

bool viz_fail_at_site(VizWorld *world, int site, int64_t value, int64_t bound, const char *culprit)
{
    static const char *const problems[] = {
        [VIZ_FAULT_DIVISION] = "integer division by zero",
        [VIZ_FAULT_MEMORY] = "out of memory for a sequence",
        [VIZ_FAULT_BIRTHS] = "out of memory for new strands",
        [VIZ_FAULT_LAUNCH] = "too many elements for the memory or for one sequence",
    };
    const VizSite *where = &world->program->sites[site];
    if (where->kind == VIZ_FAULT_INDEX)
        viz_fail(world, "index %" PRId64 " is out of range for length %" PRId64, value, bound);
    else if (where->kind == VIZ_FAULT_REQUIREMENT)
        fail_requirement(world, where->text, value, bound);
    else
        viz_fail(world, "%s", problems[where->kind]);
    if (culprit)
        viz_fail(world, "%s, in %s", world->error, culprit);
    return viz_fail_within(world, "%s", where->place);
}

bool viz_host_fault(VizWorld *world, int site, int64_t value, int64_t bound)
{
    return viz_fail_at_site(world, site, value, bound, NULL);
}
