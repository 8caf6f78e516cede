/* Values as a command line spells them. */
#pragma once
#include "data/world.h"
#include "io/decimal.h"
#include <stdio.h>

/* Sets an input of the kind VIZ_VALUE from a word for each of its numbers. The message does not name the input. */
bool viz_set_from_words(VizWorld *world, int input, char *const *words);
/* One such word, which is in `word` if it is a number. NULL after a message. */
const char *viz_spell_scalar(VizWorld *world, const VizPort *port, VizScalar value, char word[VIZ_DECIMAL_BYTES]);
/* Writes the words that would give such an input its present value. */
void viz_spell_value(FILE *stream, VizWorld *world, int input);
