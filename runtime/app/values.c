#include "app/values.h"
#include "io/words.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* The number passes through its stored type, which rounds it and bounds it. */
static bool parse_number(const char *word, VizSampleType type, VizScalar *value)
{
    _Alignas(VizScalar) char stored[sizeof(VizScalar)];
    if (viz_sample_is_real(type) && strcasecmp(word + (word[0] == '-'), "pi") == 0)
        viz_sample_store(stored, type, 0, (VizScalar){.real = word[0] == '-' ? -M_PI : M_PI});
    else if (!viz_parse_number(word, stored, type, 0))
        return false;
    *value = viz_sample_load(stored, type, 0);
    return true;
}

static bool parse_scalar(VizWorld *world, const VizPort *port, const char *word, VizScalar *value)
{
    switch (port->scalar) {
    case VIZ_BOOL:
        return viz_parse_bool(word, value) || viz_fail(world, "'%s' is not true or false", word);
    case VIZ_INTEGER:
        return parse_number(word, port->stored, value) ||
               viz_fail(world, "'%s' is not an integer of %zu bits", word, 8 * viz_sample_bytes(port->stored));
    case VIZ_REAL:
        return parse_number(word, port->stored, value) || viz_fail(world, "'%s' is not a number", word);
    default:
        value->integer = viz_intern(world, word);
        return value->integer >= 0;
    }
}

bool viz_set_from_words(VizWorld *world, int input, char *const *words)
{
    const VizPort *port = &world->program->inputs[input];
    VizScalar *values = calloc(port->width + 1, sizeof *values);
    if (!values)
        return viz_fail_memory(world);
    bool ok = true;
    for (int i = 0; ok && i < port->width; i++)
        ok = parse_scalar(world, port, words[i], &values[i]);
    ok = ok && viz_world_set_value(world, input, values);
    free(values);
    return ok;
}

const char *viz_spell_scalar(VizWorld *world, const VizPort *port, VizScalar value, char word[VIZ_DECIMAL_BYTES])
{
    if (port->scalar == VIZ_STRING)
        return viz_string(world, value.integer);
    if (port->scalar == VIZ_BOOL)
        return value.integer ? "true" : "false";
    *viz_spell_decimal(word, value, port->stored) = '\0';
    return word;
}

void viz_spell_value(FILE *stream, VizWorld *world, int input)
{
    const VizPort *port = &world->program->inputs[input];
    const char *quote = port->scalar == VIZ_STRING ? "\"" : "";
    for (int i = 0; i < port->width; i++) {
        char word[VIZ_DECIMAL_BYTES];
        const char *text = viz_spell_scalar(world, port, viz_world_input(world, input)[i], word);
        if (text)
            fprintf(stream, "%s%s%s%s", i ? " " : "", quote, text, quote);
    }
}
