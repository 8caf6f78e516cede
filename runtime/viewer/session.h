/* The program that is being viewed, and its latest run.
 *
 * Settings are a JSON object that gives inputs their command-line words, as in {"eye": ["6", "-9", "2"]}. An input that
 * they leave out is as the command line has it. */
#pragma once
#include "app/options.h"
#include "io/save.h"
#include "viewer/reply.h"
#include "viewer/shelf.h"
#include <pthread.h>

/* JSON holds it exactly, and no run gets there. */
#define ALL_STEPS ((int64_t)1 << 53)

typedef struct {
    int argc;
    char **argv;
    Shelf shelf;
    VizTemporary temporary;

    pthread_mutex_t lock; /* guards these two against the thread that cancels */
    VizWorld *world;
    bool is_cancelled;

    char *library;                 /* the world's; NULL unless it is ready to run */
    char failure[VIZ_ERROR_BYTES]; /* why there is no world */
    VizOptions options;
    cJSON *defaults, *given; /* settings: the program's own, and all as the command line leaves them */
    VizPort positions;       /* of strands that find their neighbours, as if it were an output */

    cJSON *settings; /* of the run that the world holds, or NULL */
    int64_t steps;
    bool has_ended;  /* no step is left */
    VizText printed; /* the end of it */
} Session;

/* The caller holds the lock. */
void session_set_cancelled(Session *session, bool is_cancelled);
const char *session_error(const Session *session);

/* Makes sure that the world is this library's, with its files read. False follows a message, as below. */
bool session_open(Session *session, const char *library);

/* A string is not for the page to set if the program could make a file's name of it. */
bool is_settable(const VizProgram *program, const VizPort *port);
Status session_check_settings(Session *session, const cJSON *settings);
/* Brings the run with those settings to a step, or to its end. It goes on from the last run if it can. */
bool session_run(Session *session, const cJSON *settings, int64_t steps, bool needs_main);

/* The words of one value, as a JSON string. */
cJSON *spell_scalar(VizWorld *world, const VizPort *port, VizScalar value);
/* The inputs as they stand, as settings. */
cJSON *spell_inputs(VizWorld *world);
