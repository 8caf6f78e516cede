#include "app/suggest.h"
#include "app/options.h"
#include <ctype.h>
#include <stdio.h>
#include <string.h>

static int least(int a, int b)
{
    return a < b ? a : b;
}

/* Counts insertions, deletions, changes, and swaps of neighbours. Case is free. */
static int edit_distance(const char *a, const char *b)
{
    int rows[3][VIZ_SPELLING_BYTES] = {0};
    int a_length = (int)strlen(a), b_length = (int)strlen(b);
    for (int i = 0; i <= a_length; i++) {
        int *row = rows[i % 3], *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        for (int j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                row[j] = i + j;
                continue;
            }
            int change = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
            row[j] = least(least(above[j], row[j - 1]) + 1, above[j - 1] + change);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = least(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

/* Offers the spelling that is `form` and then `name`. */
static void consider(VizSuggestion *best, const char *word, const char *form, const char *joint, const char *name)
{
    VizSuggestion candidate;
    snprintf(candidate.spelling, sizeof candidate.spelling, "%s%s%s", form, joint, name);
    const char *meant = candidate.spelling + strspn(candidate.spelling, "-");
    bool is_abbreviation = strlen(word) >= 3 && strncmp(meant, word, strlen(word)) == 0;
    candidate.distance = is_abbreviation ? 1 : edit_distance(word, meant);
    if (candidate.distance < best->distance)
        *best = candidate;
}

VizSuggestion viz_suggest_option(const VizProgram *program, const char *word)
{
    char name[VIZ_SPELLING_BYTES];
    word += strspn(word, "-");
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word, "="), word);
    VizSuggestion best = {.distance = (int)strlen(name) / 3 + 1};
    for (int i = 0; i < program->input_count; i++)
        consider(&best, name, "", "-", program->inputs[i].name);
    for (const VizOption *option = viz_run_options; option->long_form; option++)
        consider(&best, name, option->long_form, "", "");
    for (const VizOption *option = viz_output_options; option->long_form; option++) {
        consider(&best, name, option->long_form, "", "");
        for (int i = 0; i < program->output_count; i++) {
            consider(&best, name, option->short_form, "-", program->outputs[i].name);
            consider(&best, name, option->long_form, "-", program->outputs[i].name);
        }
    }
    return best;
}
