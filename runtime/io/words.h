/* Numbers as text. Blanks and commas separate them, and # starts a comment. */
#pragma once
#include "data/array.h"
#include <stdio.h>

enum { VIZ_WORD_BYTES = 128 };

typedef struct {
    FILE *stream;
    int64_t line;                 /* how many line ends have been passed */
    int64_t commas, tabs, spaces; /* just before the word, on its line */
    char word[VIZ_WORD_BYTES];    /* fit to be shown: what is too long or not printable is marked by a '?' */
} VizWords;

/* False at the end of the stream. */
bool viz_next_word(VizWords *words);

/* Stores a word as number `index` of `data`. False if it is not a number, or not one that the type holds. */
bool viz_parse_number(const char *word, void *data, VizSampleType type, int64_t index);
/* The next `count` words, as such numbers; or NULL after a message. */
VizArray *viz_read_words(VizWorld *world, FILE *stream, VizSampleType type, int64_t count);
/* As the language spells it. */
const char *viz_type_name(VizSampleType type);
/* It takes true, t, yes, y, on and 1, and their opposites, in any case. */
bool viz_parse_bool(const char *word, VizScalar *value);

bool viz_is_utf8(const char *text);

/* With as few digits as give the same number of that type back. */
void viz_write_real(FILE *stream, double value, VizSampleType type);
