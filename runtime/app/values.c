#include "app/values.h"
#include "io/words.h"
#include <inttypes.h>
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

void viz_spell_value(FILE *stream, VizWorld *world, int input)
{
    const VizPort *port = &world->program->inputs[input];
    const VizScalar *values = viz_world_input(world, input);
    for (int i = 0; i < port->width; i++) {
        fputs(i ? " " : "", stream);
        if (port->scalar == VIZ_BOOL)
            fputs(values[i].integer ? "true" : "false", stream);
        else if (port->scalar == VIZ_INTEGER)
            fprintf(stream, "%" PRId64, values[i].integer);
        else if (port->scalar == VIZ_REAL)
            viz_write_real(stream, values[i].real, port->stored);
        else if (viz_string(world, values[i].integer))
            fprintf(stream, "\"%s\"", viz_string(world, values[i].integer));
    }
}
