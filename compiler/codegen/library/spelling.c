#include "codegen/library/spelling.h"
#include "support/table.h"
#include "support/text.h"
#include "support/unicode.h"
#include <ctype.h>
#include <string.h>

static const char replacement_character[] = "\xEF\xBF\xBD";

/* What a Viz name may hold, but for the three code points that Unicode leaves unassigned. */
static bool is_greek(int code)
{
    return (code == 0x386 || (code >= 0x388 && code <= 0x3FF)) && code != 0x38B && code != 0x38D && code != 0x3A2 &&
           code != 0x3F6;
}

/* Python reads these variant letters as the plain ones. */
static const char *plain_letter(int code)
{
    static const struct {
        int code;
        const char *plain;
    } variants[] = {{0x3D0, "β"}, {0x3D1, "θ"}, {0x3D2, "Υ"}, {0x3D3, "Ύ"}, {0x3D4, "Ϋ"}, {0x3D5, "φ"}, {0x3D6, "π"},
                    {0x3F0, "κ"}, {0x3F1, "ρ"}, {0x3F2, "ς"}, {0x3F4, "Θ"}, {0x3F5, "ε"}, {0x3F9, "Σ"}};
    for (int i = 0; i < COUNT_OF(variants); i++)
        if (variants[i].code == code)
            return variants[i].plain;
    return NULL;
}

static const char *identifier(const char *text, bool is_python)
{
    Text name = {0};
    for (int bytes; *text; text += bytes) {
        int code = decode_character(text, &bytes);
        if (code == '\'')
            text_append(&name, "_prime");
        else if (is_python && plain_letter(code))
            text_append(&name, "%s", plain_letter(code));
        else if (is_greek(code) || (bytes == 1 && isalnum((unsigned char)*text)))
            text_append(&name, "%.*s", bytes, text);
        else
            text_append(&name, "_");
    }
    return text_string(&name);
}

static const char *c_identifier(const char *text)
{
    return identifier(text, false);
}

const char *python_identifier(const char *text)
{
    static const char reserved[] = " False None True and as assert async await break class continue def del elif else "
                                   "except finally for from global if import in is lambda nonlocal not or pass raise "
                                   "return self try while with yield ";
    const char *name = identifier(text, true);
    bool is_reserved = strstr(reserved, arena_format(" %s ", name));
    return arena_format("%s%s%s", !*name || isdigit((unsigned char)*name) ? "_" : "", name, is_reserved ? "_" : "");
}

static bool is_taken(const Table *taken, const char *name)
{
    return table_find(taken, name, strlen(name));
}

/* An array's name also claims a second one: itself after `array_prefix`, unless that is NULL. */
static bool claim(Table *taken, const Port *port, const char *name, const char *array_prefix)
{
    const char *second = array_prefix && is_handle(port->type) ? arena_format("%s%s", array_prefix, name) : name;
    if (is_taken(taken, name) || is_taken(taken, second))
        return false;
    *table_slot(taken, name, strlen(name)) = taken;
    *table_slot(taken, second, strlen(second)) = taken;
    return true;
}

static const char **distinct_names(Ports ports, const char *(*spell)(const char *), const char *array_prefix)
{
    const char **names = NEW_ARRAY(const char *, ports.count + 1);
    Table taken = {0};
    for (int i = 0; i < ports.count; i++) {
        const Port *port = &ports.items[i];
        if (strcmp(spell(port->name), port->name) == 0 && claim(&taken, port, port->name, array_prefix))
            names[i] = port->name;
    }
    for (int i = 0; i < ports.count; i++)
        for (const char *name = spell(ports.items[i].name); !names[i]; name = arena_format("%s_", name))
            if (claim(&taken, &ports.items[i], name, array_prefix))
                names[i] = name;
    return names;
}

/* The setter of an input `by_name_x` would be the one that reads an image `x` from a file. */
const char **c_names(Ports ports)
{
    return distinct_names(ports, c_identifier, "by_name_");
}

const char **python_names(Ports ports)
{
    return distinct_names(ports, python_identifier, NULL);
}

/* Characters that end a line or reorder it. */
static bool is_control(int code)
{
    return (code >= 0 && code < ' ') || (code >= 0x7F && code < 0xA0) || (code >= 0x2028 && code <= 0x202E) ||
           (code >= 0x2066 && code <= 0x2069);
}

const char *commented(const char *text)
{
    Text comment = {0};
    for (int bytes; *text; text += bytes) {
        int code = decode_character(text, &bytes);
        if (code == NOT_A_CHARACTER)
            text_append(&comment, "%s", replacement_character);
        else
            text_append(&comment, "%.*s", is_control(code) ? 1 : bytes, is_control(code) ? " " : text);
        /* Neither a comment's marks nor a trigraph may form. */
        if ((code == '*' && text[1] == '/') || (code == '/' && text[1] == '*') || (code == '?' && text[1] == '?'))
            text_append(&comment, " ");
    }
    return text_string(&comment);
}

const char *escaped(const char *text)
{
    Text literal = {0};
    for (int bytes; *text; text += bytes) {
        int code = decode_character(text, &bytes);
        if (code == NOT_A_CHARACTER)
            text_append(&literal, "%s", replacement_character);
        else if (is_control(code))
            text_append(&literal, "\\u%04x", code);
        else
            text_append(&literal, "%s%.*s", code == '"' || code == '\\' ? "\\" : "", bytes, text);
    }
    return text_string(&literal);
}
