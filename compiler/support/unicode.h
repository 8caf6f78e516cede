/* Just enough of UTF-8 to quote a line of source. */
#pragma once

enum { NOT_A_CHARACTER = -1 };

/* The code point at `text`, which ends with a NUL, and its size. A malformed byte is NOT_A_CHARACTER, of size 1. */
int decode_character(const char *text, int *bytes);

/* How many columns of a terminal a printable character takes: 0, 1 or 2. */
int character_width(int code);
