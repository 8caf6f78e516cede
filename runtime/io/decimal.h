/* Numbers to and from decimal text. The results are the C library's in the C locale, which is slower. */
#pragma once
#include "data/samples.h"

/* Stores the number at the start of a terminated text as number `index` of `data`, and returns its end. NULL if there
 * is none, or if it is an integer that the type does not hold. */
const char *viz_scan_decimal(const char *text, void *data, VizSampleType type, int64_t index);

enum { VIZ_DECIMAL_BYTES = 32 };
/* These return the end of the text, which is not terminated. A real has as few digits as give it back. */
char *viz_spell_integer(char *to, int64_t value);
char *viz_spell_decimal(char *to, VizScalar value, VizSampleType type);
