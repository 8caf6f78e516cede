/* Texts and lists that grow. The viewer cannot go on without memory, so these end its process if that runs out. */
#pragma once
#include "data/text.h"

void *allocated(void *memory);
void append(VizText *text, const void *bytes, size_t length);
/* Adds room, and returns where it starts. */
void *extend(VizText *text, size_t length);
/* Puts a zero after the text, which does not count as part of it. */
char *terminated(VizText *text);

/* A terminated text. */
VizText formatted(const char *format, ...) __attribute__((format(printf, 1, 2)));
