#include "viewer/builder.h"
#include "viewer/texts.h"
#include <errno.h>
#include <libgen.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* Less than the time for which a browser or a tunnel lets a connection be silent. */
enum { WAIT_SECONDS = 20 };

static struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    Build build;

    char **command;
    const char *source;
    char *sources; /* one to a line */
    char *stamps;  /* of those, from before they were last compiled */
} builder = {.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};

void builder_open(char **command, const char *source)
{
    builder.command = command;
    builder.source = source;
    builder.sources = allocated(strdup(source));
}

/* Looking at the files works on network file systems too, and however an editor replaces them. */
static char *stamps_of(const char *paths)
{
    VizText stamps = {0};
    char *copy = allocated(strdup(paths)), *rest = copy;
    for (const char *path; (path = strsep(&rest, "\n"));) {
        struct stat status = {0};
        stat(path, &status);
        char stamp[128];
        append(&stamps, stamp,
               (size_t)snprintf(stamp, sizeof stamp, "%ju %jd %jd %ld\n", (uintmax_t)status.st_ino,
                                (intmax_t)status.st_size, (intmax_t)status.st_ctime, status.st_ctim.tv_nsec));
    }
    free(copy);
    return terminated(&stamps);
}

/* Closes the file. */
static char *contents_of(int file)
{
    VizText text = {0};
    size_t length = file < 0 ? 0 : (size_t)lseek(file, 0, SEEK_END);
    if (pread(file, extend(&text, length), length, 0) != (ssize_t)length)
        text.length = 0;
    close(file);
    return terminated(&text);
}

static bool run_compiler(char **printed, char **errors)
{
    int output = memfd_create("output", MFD_CLOEXEC), messages = memfd_create("messages", MFD_CLOEXEC);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, messages, STDERR_FILENO);
    /* Ctrl-C must reach the compiler, though the server holds it back. */
    posix_spawnattr_t attributes;
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    pid_t child;
    int status = 0, error = posix_spawn(&child, builder.command[0], &actions, &attributes, builder.command, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (error || waitpid(child, &status, 0) < 0)
        dprintf(messages, "vizc: error: cannot run %s: %s\n", builder.command[0], strerror(error ? error : errno));
    else if (WIFSIGNALED(status))
        dprintf(messages, "vizc: error: the compiler ended: %s\n", strsignal(WTERMSIG(status)));
    *printed = contents_of(output);
    *errors = contents_of(messages);
    return !error && status == 0 && strchr(*printed, '\n');
}

static void add_source(VizText *sources, const char *path, size_t length)
{
    VizText line = formatted("\n%.*s\n", (int)length, path);
    if (!strstr(terminated(sources), line.bytes))
        append(sources, line.bytes + 1, line.length - 1);
    viz_text_free(&line);
}

/* A compiler that fails lists no sources. The mend may be in a file that a message names, or be a new module. */
static char *suspects(const char *errors)
{
    VizText sources = formatted("\n");
    for (const char *line = builder.sources; *line; line = strchrnul(line, '\n'), line += *line != '\0')
        add_source(&sources, line, strcspn(line, "\n"));
    for (const char *line = errors; *line; line = strchrnul(line, '\n'), line += *line != '\0')
        if (*line != ' ')
            add_source(&sources, line, strcspn(line, ":\n"));
    char *copy = allocated(strdup(builder.source));
    const char *folder = dirname(copy);
    add_source(&sources, folder, strlen(folder));
    free(copy);
    char *list = allocated(strdup(terminated(&sources) + 1));
    viz_text_free(&sources);
    return list;
}

/* It takes over the errors. */
static void publish(bool is_compiling, const char *library, char *errors)
{
    pthread_mutex_lock(&builder.lock);
    Build *build = &builder.build;
    build->revision++;
    build->is_compiling = is_compiling;
    if (library && strcmp(library, build->library) != 0) {
        snprintf(build->library, sizeof build->library, "%s", library);
        build->version++;
    }
    if (!is_compiling) {
        free(build->errors);
        build->errors = errors;
    }
    pthread_cond_broadcast(&builder.changed);
    pthread_mutex_unlock(&builder.lock);
}

/* If the list of sources changes, so do their stamps, and the next call finds the library in the cache. Thus no edit
 * is missed, even to a module that was not known when it was read. */
void builder_update(void)
{
    char *stamps = stamps_of(builder.sources);
    bool has_changed = !builder.stamps || strcmp(stamps, builder.stamps) != 0;
    free(builder.stamps);
    builder.stamps = stamps;
    if (!has_changed)
        return;
    publish(true, NULL, NULL);
    char *printed, *errors, *old_sources = builder.sources;
    if (run_compiler(&printed, &errors)) {
        char *rest = printed;
        const char *library = strsep(&rest, "\n");
        builder.sources = allocated(strdup(rest));
        free(errors);
        publish(false, library, NULL);
    } else {
        builder.sources = suspects(errors);
        if (!builder.build.errors || strcmp(errors, builder.build.errors) != 0)
            fputs(errors, stderr);
        publish(false, NULL, errors);
    }
    free(old_sources);
    free(printed);
}

Build builder_state(int known)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += WAIT_SECONDS;
    pthread_mutex_lock(&builder.lock);
    while (builder.build.revision == known)
        if (pthread_cond_timedwait(&builder.changed, &builder.lock, &deadline) != 0)
            break;
    Build build = builder.build;
    build.errors = build.errors ? allocated(strdup(build.errors)) : NULL;
    pthread_mutex_unlock(&builder.lock);
    return build;
}
