/* Finds the name most like a misspelt one, among those offered. */
#pragma once

typedef struct {
    const char *misspelt, *nearest;
    int distance;
} Spelling;

void offer_spelling(Spelling *spelling, const char *name);
/* NULL if none was near enough. */
const char *spelling_advice(const Spelling *spelling);
