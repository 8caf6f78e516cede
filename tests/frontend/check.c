/* Runs the front end alone: check LIBRARY_FOLDER PROGRAM [--long-int] [--CNAME=VALUE]... */
#include "frontend/frontend.h"
#include <stdio.h>
#include <string.h>

enum { ACCEPTED = 0, REFUSED = 2, MISUSED = 3 }; /* a sanitizer exits with 1 */

int main(int argc, char **argv)
{
    if (argc < 3) {
        fputs("usage: check LIBRARY_FOLDER PROGRAM [--long-int] [--CNAME=VALUE]...\n", stderr);
        return MISUSED;
    }
    FrontendOptions options = {.library_folder = argv[1], .path = argv[2]};
    for (int i = 3; i < argc; i++) {
        if (strcmp(argv[i], "--long-int") == 0)
            options.long_int = true;
        else if (strncmp(argv[i], "--C", strlen("--C")) == 0)
            PUSH(options.constants, argv[i] + strlen("--C"));
        else
            return MISUSED;
    }
    return frontend_check(&options) ? ACCEPTED : REFUSED;
}
