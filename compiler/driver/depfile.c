#include "driver/depfile.h"
#include "support/text.h"
#include <string.h>

static const char *escaped(const char *path)
{
    Text text = {0};
    for (const char *c = path; *c; c++)
        text_append(&text, "%s%c", *c == '$' ? "$" : strchr(" \t#", *c) ? "\\" : "", *c);
    return text_string(&text);
}

bool write_depfile(const char *path, const char *target, Words sources)
{
    Text rules = {0};
    text_append(&rules, "%s:", escaped(target));
    for (int i = 0; i < sources.count; i++)
        text_append(&rules, " \\\n  %s", escaped(sources.items[i]));
    text_append(&rules, "\n");
    /* With an empty rule, Make goes on when a module has been deleted. */
    for (int i = 0; i < sources.count; i++) {
        if (strchr(sources.items[i], '\n'))
            return complain("a depfile cannot name '%s', which holds a newline", sources.items[i]);
        text_append(&rules, "%s:\n", escaped(sources.items[i]));
    }
    return replace_with_text(path, text_string(&rules));
}
