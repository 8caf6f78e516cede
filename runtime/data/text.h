/* Text that a program prints. None of it depends on the locale. */
#pragma once
#include "data/world.h"
#include <locale.h>

/* A growing buffer, which starts zeroed. It is not terminated. Shorten it by lowering `length`. */
typedef struct {
    char *bytes;
    size_t length, capacity;
} VizText;

/* These three may run on any thread. They return false, and leave no message, if memory ran out. */
bool viz_text_append(VizText *text, const char *bytes, size_t length);
/* Appends by a format as for viz_print, in which %% is a percent sign, and %p takes an integer and the digits to pad it
 * to. */
bool viz_text_format(VizText *text, const VizWorld *world, const char *format, const VizScalar *values);
/* Appends a real as `print` shows one of this type: with 9 digits for VIZ_FLOAT, and 17 for VIZ_DOUBLE. */
bool viz_text_real(VizText *text, double value, VizSampleType type);
void viz_text_free(VizText *text);

/* Makes this thread read and write numbers as C does, until the result is given to viz_leave_c_locale. */
locale_t viz_enter_c_locale(void);
void viz_leave_c_locale(locale_t previous);

/* Hands text to the world's printer. False after a message. */
bool viz_write_text(VizWorld *world, const char *bytes, size_t length);
