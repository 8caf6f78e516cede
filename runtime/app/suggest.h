/* What a misspelt option may have meant. */
#pragma once
#include "viz/program.h"

enum { VIZ_SPELLING_BYTES = 128 };

typedef struct {
    char spelling[VIZ_SPELLING_BYTES]; /* "" if nothing is close */
    int distance;
} VizSuggestion;

VizSuggestion viz_suggest_option(const VizProgram *program, const char *word);
