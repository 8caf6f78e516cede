/* What `vizc view` starts:
 *
 *   vizc-view ROOT PORT COUNT OPTION... PROGRAM INPUT...   the server; COUNT words are the compiler's, up to PROGRAM
 *   vizc-view --engine INPUT...                            its engine */
#include "viewer/builder.h"
#include "viewer/engine.h"
#include "viewer/link.h"
#include "viewer/server.h"
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FIRST_OPTION = 4, WATCH_NANOSECONDS = 100 * 1000 * 1000 };

/* A null pointer ends `first`, and the result. */
static char **joined(char *const *first, char *const *rest, int rest_count)
{
    VizText words = {0};
    for (; *first; first++)
        append(&words, first, sizeof *first);
    append(&words, rest, sizeof *rest * (size_t)rest_count);
    append(&words, &(char *){NULL}, sizeof(char *));
    return (char **)words.bytes;
}

static char *in_root(const char *root, const char *name)
{
    return formatted("%s/%s", root, name).bytes;
}

/* A mistake in the source can be mended while the viewer runs, but one on the command line cannot. */
static Status check_command_line(void)
{
    Build build = builder_state(-1);
    free(build.errors);
    if (!build.version)
        return STATUS_OK;
    Message answer = link_ask(REQUEST_DESCRIBE, build.library, "");
    if (answer.tag != STATUS_OK && answer.tag != STATUS_HELP_SHOWN)
        fprintf(stderr, "vizc: error: %s\n", answer.body.bytes);
    viz_text_free(&answer.body);
    return (Status)answer.tag;
}

static void watch_until_stopped(const sigset_t *stops)
{
    while (sigtimedwait(stops, NULL, &(struct timespec){.tv_nsec = WATCH_NANOSECONDS}) < 0)
        builder_update();
}

static bool serve(int port, const char *page_folder, char **command, int word_count)
{
    builder_update();
    Status status = check_command_line();
    if (status != STATUS_OK)
        return status == STATUS_HELP_SHOWN;
    sigset_t stops;
    sigemptyset(&stops);
    sigaddset(&stops, SIGINT);
    sigaddset(&stops, SIGTERM);
    sigprocmask(SIG_BLOCK, &stops, NULL);
    signal(SIGPIPE, SIG_IGN);
    if (!server_start(port, page_folder, command, word_count))
        return false;
    server_print_address();
    watch_until_stopped(&stops);
    return true;
}

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "--engine") == 0)
        return run_engine(argc - 1, argv + 1);
    long count = argc > FIRST_OPTION ? strtol(argv[3], NULL, 10) : 0;
    if (count < 1 || count > argc - FIRST_OPTION) {
        fputs("This program is part of 'vizc view'.\n", stderr);
        return EXIT_FAILURE;
    }
    char **options = argv + FIRST_OPTION, **inputs = options + count;
    char *vizc = in_root(argv[1], "bin/vizc"), *self = in_root(argv[1], "libexec/vizc-view");
    builder_open(joined((char *[]){vizc, "view", "--cached", NULL}, options, (int)count), options[count - 1]);
    link_open(joined((char *[]){self, "--engine", NULL}, inputs, (int)(argv + argc - inputs)));
    char *page_folder = in_root(argv[1], "share/viz-viewer");
    char **command = joined((char *[]){"vizc", "run", NULL}, options, (int)count);
    bool ok = serve((int)strtol(argv[2], NULL, 10), page_folder, command, 2 + (int)count);
    link_close();
    /* The server's threads may still be at work, so nothing is torn down. */
    _exit(ok ? EXIT_SUCCESS : EXIT_FAILURE);
}
