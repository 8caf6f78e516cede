#include "viewer/engine.h"
#include "app/console.h"
#include "app/help.h"
#include "viewer/describe.h"
#include "viewer/looks.h"
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Carries requests from the thread that listens, and so can cancel, to the one that runs the program. */
typedef struct {
    Session session;
    pthread_cond_t arrival;
    Message request;
    bool has_request;
} Engine;

static void *listen_to_server(void *data)
{
    Engine *engine = data;
    for (Message message; receive_message(ENGINE_DESCRIPTOR, &message);) {
        pthread_mutex_lock(&engine->session.lock);
        session_set_cancelled(&engine->session, message.tag == REQUEST_CANCEL);
        if (message.tag == REQUEST_CANCEL) {
            viz_text_free(&message.body);
        } else {
            engine->request = message;
            engine->has_request = true;
            pthread_cond_signal(&engine->arrival);
        }
        pthread_mutex_unlock(&engine->session.lock);
    }
    if (engine->session.temporary.path[0])
        unlink(engine->session.temporary.path);
    _exit(EXIT_SUCCESS);
}

static Message next_request(Engine *engine)
{
    pthread_mutex_lock(&engine->session.lock);
    while (!engine->has_request)
        pthread_cond_wait(&engine->arrival, &engine->session.lock);
    engine->has_request = false;
    Message request = engine->request;
    pthread_mutex_unlock(&engine->session.lock);
    return request;
}

static Message failure(const Session *session, Status status)
{
    return (Message){(int)status, formatted("%s", session_error(session))};
}

static Message show(Session *session, const cJSON *request)
{
    const cJSON *settings = cJSON_GetObjectItemCaseSensitive(request, "settings");
    const cJSON *look = cJSON_GetObjectItemCaseSensitive(request, "look");
    if (!cJSON_IsObject(request) || (settings && !cJSON_IsObject(settings)))
        return (Message){STATUS_BAD_REQUEST, formatted("the request is not a JSON object with an object of settings")};
    Status status = session_check_settings(session, settings);
    if (status != STATUS_OK)
        return failure(session, status);
    const VizPort *port = find_output(session, json_string(look, "output"));
    if (look && !port)
        return (Message){STATUS_BAD_REQUEST, formatted("the program has no such output")};

    double start = viz_console_clock();
    int64_t steps = json_integer(request, "steps", 0, ALL_STEPS, ALL_STEPS);
    bool ok = session_run(session, settings, steps, port && !port->in_strands);
    Reply reply = new_reply();
    cJSON_AddNumberToObject(reply.head, "seconds", viz_console_clock() - start);
    ok = ok && (!port || add_look(&reply, session, port, look));
    if (!ok) {
        free_reply(&reply);
        return failure(session, viz_is_cancelled(session->world) ? STATUS_CANCELLED : STATUS_PROGRAM_FAILED);
    }
    describe_run(&reply, session, cJSON_IsTrue(cJSON_GetObjectItemCaseSensitive(request, "wantsHistogram")));
    return reply_message(&reply);
}

static Message answer(Session *session, const Message *request)
{
    const char *library = request->body.bytes, *json = library + strlen(library) + 1;
    if (!session_open(session, library))
        return failure(session, STATUS_PROGRAM_FAILED);
    if (session->options.help) {
        viz_print_help(session->world, session->world->program->name);
        fflush(stdout);
        return (Message){.tag = STATUS_HELP_SHOWN};
    }
    if (request->tag == REQUEST_DESCRIBE) {
        Reply reply = new_reply();
        describe_program(&reply, session);
        return reply_message(&reply);
    }
    cJSON *parsed = cJSON_Parse(json);
    Message message = show(session, parsed);
    cJSON_Delete(parsed);
    return message;
}

int run_engine(int argc, char **argv)
{
    static Engine engine = {.session.lock = PTHREAD_MUTEX_INITIALIZER, .arrival = PTHREAD_COND_INITIALIZER};
    engine.session.argc = argc;
    engine.session.argv = argv;
    /* Ctrl-C is for the server, whose hanging up ends this process. */
    signal(SIGINT, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    pthread_t listener;
    if (pthread_create(&listener, NULL, listen_to_server, &engine) != 0)
        return EXIT_FAILURE;
    for (;;) {
        Message request = next_request(&engine), reply = answer(&engine.session, &request);
        send_message(ENGINE_DESCRIPTOR, &reply);
        viz_text_free(&request.body);
        viz_text_free(&reply.body);
    }
}
