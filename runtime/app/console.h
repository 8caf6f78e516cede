/* What an executable shows while it runs: printed text, messages and a progress bar. It also handles the signals that
 * end the process, so a process has only one. */
#pragma once
#include "io/save.h"

/* Starts handling signals, and takes over the world's printer, progress callback and temporary file. */
void viz_console_open(VizWorld *world, const char *command, bool verbose);
/* Sends printed text to a file. "-" is standard output, where it goes at first. */
bool viz_console_print_to(VizWorld *world, const char *path);
/* Flushes the text. False, with a message, if any could not be written. */
bool viz_console_close(VizWorld *world);

/* A line on standard error, after the command's name. */
void viz_console_say(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* The same, if the run is verbose. */
void viz_console_note(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Wipes the bar, so that something else can be written. */
void viz_console_clear(void);

/* Seconds from some fixed time. */
double viz_console_clock(void);
