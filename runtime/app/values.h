/* Values as a command line spells them. */
#pragma once
#include "data/world.h"
#include <stdio.h>

/* Sets an input of the kind VIZ_VALUE from a word for each of its numbers. The message does not name the input. */
bool viz_set_from_words(VizWorld *world, int input, char *const *words);
/* Writes the words that would give such an input its present value. */
void viz_spell_value(FILE *stream, VizWorld *world, int input);
