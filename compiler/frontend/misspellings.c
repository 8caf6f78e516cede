#include "frontend/misspellings.h"
#include "support/diagnostics.h"
#include <ctype.h>
#include <string.h>

enum { LONGEST_COMPARED = 48 };

static int least(int a, int b)
{
    return a < b ? a : b;
}

/* Insertions, deletions, changes and swaps of neighbours, in either case. */
static int edit_distance(const char *a, int a_length, const char *b, int b_length)
{
    int edits[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1] = {{0}};
    for (int i = 0; i <= a_length; i++) {
        for (int j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                edits[i][j] = i + j;
                continue;
            }
            bool differs = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
            edits[i][j] = least(edits[i - 1][j - 1] + differs, least(edits[i - 1][j], edits[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                edits[i][j] = least(edits[i][j], edits[i - 2][j - 2] + 1);
        }
    }
    return edits[a_length][b_length];
}

void offer_spelling(Spelling *spelling, const char *name)
{
    if (error_count() >= MAX_SHOWN_ERRORS || name[0] == '_')
        return;
    int length = (int)strlen(spelling->misspelt), name_length = (int)strlen(name);
    if (length > LONGEST_COMPARED || name_length > LONGEST_COMPARED || strcmp(name, spelling->misspelt) == 0)
        return;
    int distance = edit_distance(spelling->misspelt, length, name, name_length);
    if (distance <= length / 3 && (!spelling->nearest || distance < spelling->distance)) {
        spelling->nearest = name;
        spelling->distance = distance;
    }
}

const char *spelling_advice(const Spelling *spelling)
{
    return spelling->nearest ? arena_format("did you mean `%s`?", spelling->nearest) : NULL;
}
