/* The HTTP server. Under /TOKEN/ it has the page's files, and these:
 *
 *   GET  state?REVISION  the compiler's state as JSON, once it is no longer that revision
 *   POST describe        the program's inputs and outputs
 *   POST show            runs the program, and gives one output
 *   POST cancel          ends the running request
 *
 * session.h and looks.h have what `show` takes, and reply.h the form of an answer. */
#pragma once
#include <stdbool.h>

/* Port 0 is any free one. `command` is the words of `vizc run` up to the program. False after a message. It
 * serves until the process ends, since CivetWeb takes seconds to stop. */
bool server_start(int port, const char *page_folder, char *const *command, int word_count);
void server_print_address(void);
