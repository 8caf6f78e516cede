#include "viewer/link.h"
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static struct {
    pthread_mutex_t lock;
    pthread_cond_t turn;
    char **arguments;
    pid_t process; /* 0 if there is none */
    int socket;
    uint64_t newest; /* the ticket of the only request that is still wanted */
    bool is_busy, is_closed;
} engine = {.lock = PTHREAD_MUTEX_INITIALIZER, .turn = PTHREAD_COND_INITIALIZER};

void link_open(char **arguments)
{
    engine.arguments = arguments;
    /* After a run, OpenMP's threads would spin for milliseconds, just when the browser wants their cores. */
    setenv("GOMP_SPINCOUNT", "5000", false);
    setenv("KMP_BLOCKTIME", "1", false);
}

static bool start_engine(void)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], ENGINE_DESCRIPTOR);
    int error = posix_spawn(&engine.process, engine.arguments[0], &actions, NULL, engine.arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    engine.socket = ends[0];
    if (error) {
        close(engine.socket);
        engine.process = 0;
    }
    errno = error;
    return !error;
}

static Message bury_engine(void)
{
    int status = 0;
    close(engine.socket);
    waitpid(engine.process, &status, 0);
    engine.process = 0;
    return (Message){STATUS_PROGRAM_FAILED,
                     formatted("the program's process ended: %s",
                               WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it could not go on")};
}

static uint64_t take_ticket(void)
{
    if (engine.is_busy)
        send_message(engine.socket, &(Message){.tag = REQUEST_CANCEL});
    pthread_cond_broadcast(&engine.turn);
    return ++engine.newest;
}

/* It holds the lock, but for the wait. */
static Message exchange(const Message *request)
{
    /* One that ended while it was idle is no fault of this request's. */
    if (engine.process && !send_message(engine.socket, request)) {
        Message end = bury_engine();
        viz_text_free(&end.body);
    }
    if (!engine.process) {
        if (!start_engine())
            return (Message){STATUS_PROGRAM_FAILED,
                             formatted("cannot run %s: %s", engine.arguments[0], strerror(errno))};
        send_message(engine.socket, request);
    }
    engine.is_busy = true;
    pthread_mutex_unlock(&engine.lock);
    Message answer;
    bool is_alive = receive_message(engine.socket, &answer);
    pthread_mutex_lock(&engine.lock);
    engine.is_busy = false;
    pthread_cond_broadcast(&engine.turn);
    return is_alive ? answer : bury_engine();
}

Message link_ask(RequestKind kind, const char *library, const char *json)
{
    Message request = {(int)kind, formatted("%s%c%s", library, '\0', json)};
    pthread_mutex_lock(&engine.lock);
    uint64_t ticket = take_ticket();
    while (engine.is_busy && ticket == engine.newest)
        pthread_cond_wait(&engine.turn, &engine.lock);
    Message answer = ticket == engine.newest && !engine.is_closed
                         ? exchange(&request)
                         : (Message){STATUS_CANCELLED, formatted("a newer request came")};
    pthread_mutex_unlock(&engine.lock);
    viz_text_free(&request.body);
    return answer;
}

void link_cancel(void)
{
    pthread_mutex_lock(&engine.lock);
    take_ticket();
    pthread_mutex_unlock(&engine.lock);
}

void link_close(void)
{
    pthread_mutex_lock(&engine.lock);
    engine.is_closed = true;
    if (engine.process)
        shutdown(engine.socket, SHUT_RDWR);
    while (engine.is_busy)
        pthread_cond_wait(&engine.turn, &engine.lock);
    if (engine.process) {
        Message end = bury_engine();
        viz_text_free(&end.body);
    }
    pthread_mutex_unlock(&engine.lock);
}
