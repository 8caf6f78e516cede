#include "driver/system.h"
#include "support/text.h"
#include <errno.h>
#include <ftw.h>
#include <libgen.h>
#include <limits.h>
#include <sched.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

bool complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("vizc: error: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    return false;
}

bool complain_of_errno(const char *verb, const char *path)
{
    return complain("cannot %s %s: %s", verb, path, strerror(errno));
}

const char *folder_of(const char *path)
{
    return dirname(arena_format("%s", path));
}

const char *installation(void)
{
    char self[PATH_MAX];
    if (realpath("/proc/self/exe", self))
        return folder_of(folder_of(self));
    complain_of_errno("find", "its own executable");
    return NULL;
}

static bool is_executable(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

const char *find_command(const char *name)
{
    if (strchr(name, '/'))
        return is_executable(name) ? name : NULL;
    const char *search_path = getenv("PATH");
    char *folders = arena_format("%s", search_path ? search_path : "/bin:/usr/bin");
    for (const char *folder; (folder = strsep(&folders, ":"));) {
        const char *path = arena_format("%s/%s", *folder ? folder : ".", name);
        if (is_executable(path))
            return path;
    }
    return NULL;
}

const char *joined(Words words)
{
    Text text = {0};
    for (int i = 0; i < words.count; i++)
        text_append(&text, "%s%s", i ? " " : "", words.items[i]);
    return text_string(&text);
}

bool write_text_file(const char *path, const char *text)
{
    FILE *stream = fopen(path, "we");
    if (!stream)
        return complain_of_errno("write", path);
    bool written = fputs(text, stream) >= 0;
    return (fclose(stream) == 0 && written) || complain_of_errno("write", path);
}

/* Gives the process, or 0 after a complaint. */
static pid_t start_command(Words command, bool verbose)
{
    if (verbose)
        fprintf(stderr, "%s\n", joined(command));
    PUSH(command, NULL);
    /* The command must not inherit the signals that a workshop holds back. */
    posix_spawnattr_t attributes;
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    pid_t child;
    errno = posix_spawnp(&child, command.items[0], NULL, &attributes, (char *const *)command.items, environ);
    posix_spawnattr_destroy(&attributes);
    return errno ? complain_of_errno("run", command.items[0]) : child;
}

static bool succeeded(const char *name, int status)
{
    if (WIFSIGNALED(status))
        return WTERMSIG(status) != SIGINT && complain("%s ended: %s", name, strsignal(WTERMSIG(status)));
    return WEXITSTATUS(status) == 0 || complain("%s could not build the generated C", name);
}

bool run_commands(const Words *commands, int count, bool verbose)
{
    pid_t *children = NEW_ARRAY(pid_t, count);
    int started = 0;
    while (started < count && (children[started] = start_command(commands[started], verbose)))
        started++;
    bool ok = started == count;
    for (int i = 0; i < started; i++) {
        int status;
        const char *name = commands[i].items[0];
        bool has_ended = waitpid(children[i], &status, 0) >= 0;
        ok = ok && (has_ended ? succeeded(name, status) : complain_of_errno("run", name));
    }
    return ok;
}

int usable_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : (int)sysconf(_SC_NPROCESSORS_ONLN);
}

bool open_workshop(Workshop *workshop, const char *parent)
{
    static const int fatal_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXFSZ};
    sigset_t held;
    sigemptyset(&held);
    for (int i = 0; i < COUNT_OF(fatal_signals); i++)
        sigaddset(&held, fatal_signals[i]);
    sigprocmask(SIG_BLOCK, &held, &workshop->signals_before);
    /* A path that began with a dash would be taken for a flag. */
    workshop->path = mkdtemp(arena_format("%s%s/" WORKSHOP_PREFIX "XXXXXX", parent[0] == '-' ? "./" : "", parent));
    if (!workshop->path)
        sigprocmask(SIG_SETMASK, &workshop->signals_before, NULL);
    return workshop->path;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

void remove_tree(const char *path)
{
    nftw(path, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

void close_workshop(const Workshop *workshop)
{
    remove_tree(workshop->path);
    sigprocmask(SIG_SETMASK, &workshop->signals_before, NULL);
}

const char *file_to_replace(const char *path, const char *source)
{
    struct stat status, source_status;
    char resolved[PATH_MAX];
    if (stat(path, &status) != 0 || !realpath(path, resolved))
        return path;
    if (stat(source, &source_status) == 0 && status.st_dev == source_status.st_dev &&
        status.st_ino == source_status.st_ino)
        complain("the output %s would overwrite the program; name another with -o", path);
    else if (!S_ISREG(status.st_mode))
        complain("the output %s is %s; name another with -o", path,
                 S_ISDIR(status.st_mode) ? "a folder" : "not a regular file");
    else
        return arena_format("%s", resolved);
    return NULL;
}

bool begin_replacement(Replacement *replacement, const char *path, const char *text)
{
    if (!open_workshop(&replacement->workshop, folder_of(path)))
        return complain_of_errno("write", path);
    replacement->path = path;
    replacement->temporary = arena_format("%s/%s", replacement->workshop.path, file_name_of(path));
    return write_text_file(replacement->temporary, text) || end_replacement(replacement, false);
}

bool end_replacement(const Replacement *replacement, bool takes_effect)
{
    bool ok = takes_effect &&
              (rename(replacement->temporary, replacement->path) == 0 || complain_of_errno("write", replacement->path));
    close_workshop(&replacement->workshop);
    return ok;
}

bool replace_with_text(const char *path, const char *text)
{
    Replacement replacement;
    return begin_replacement(&replacement, path, text) && end_replacement(&replacement, true);
}
