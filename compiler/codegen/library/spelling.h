/* A user's names and text, spelled so that C, JSON and Python take them as nothing else. */
#pragma once
#include "ir/module.h"

/* A distinct identifier for each port, in order. One that can be the port's own name is. */
const char **c_names(Ports ports);
const char **python_names(Ports ports);
/* The nearest identifier to any text, such as a file's name. */
const char *python_identifier(const char *text);

/* One line, for the inside of a C comment. */
const char *commented(const char *text);
/* For the inside of a string literal of JSON or of Python. Bytes that are not UTF-8 become U+FFFD. */
const char *escaped(const char *text);
