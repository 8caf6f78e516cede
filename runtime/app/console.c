#include "app/console.h"
#include "blocks/ranks.h"
#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdarg.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { BAR_WIDTH = 30 };
static const double seconds_before_bar = 1, seconds_between_bars = 0.1;
static const char wipe_line[] = "\r\033[K";

static struct {
    const char *command, *print_path;
    bool verbose, is_silent; /* only the first rank speaks */
    FILE *print_stream;
    int print_error;
    bool prints_to_terminal, line_is_open; /* an open line is printed text that the bar would overwrite */
    double start_time, next_bar_time;
    volatile sig_atomic_t shows_bar;
    VizTemporary temporary;
} console;

double viz_console_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void viz_console_clear(void)
{
    if (console.shows_bar && write(STDERR_FILENO, wipe_line, sizeof wipe_line - 1) >= 0)
        console.shows_bar = false;
}

static void on_signal(int number)
{
    if (console.temporary.path[0])
        unlink(console.temporary.path);
    viz_console_clear();
    raise(number);
}

static void handle_signals(void)
{
    static const int fatal_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE};
    for (size_t i = 0; i < sizeof fatal_signals / sizeof *fatal_signals; i++) {
        struct sigaction inherited;
        /* One that is ignored, as under nohup, stays so. */
        if (sigaction(fatal_signals[i], NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN)
            sigaction(fatal_signals[i], &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESETHAND}, NULL);
    }
    /* A limit on the size of files is then an error like a full disk. */
    signal(SIGXFSZ, SIG_IGN);
}

static bool print_text(void *data, const char *text, size_t length)
{
    (void)data;
    if (console.prints_to_terminal) {
        viz_console_clear();
        console.line_is_open = text[length - 1] != '\n';
    }
    if (fwrite(text, 1, length, console.print_stream) != length)
        console.print_error = errno;
    return !console.print_error;
}

static void draw_bar(void *data, const VizProgress *progress)
{
    (void)data;
    double now = viz_console_clock();
    if (now < console.next_bar_time || console.line_is_open)
        return;
    console.next_bar_time = now + seconds_between_bars;
    double fraction = progress->total > 0 ? (double)progress->done / (double)progress->total : 1;
    char bar[BAR_WIDTH + 1] = "", step[32] = "";
    for (int i = 0; i < BAR_WIDTH; i++)
        bar[i] = i < (int)(fraction * BAR_WIDTH) ? '#' : '.';
    if (progress->steps > 0)
        snprintf(step, sizeof step, "  step %" PRId64, progress->steps);
    console.shows_bar = true;
    fprintf(stderr, "\r[%s] %3d%%  %.0f s%s\033[K", bar, (int)(100 * fraction), now - console.start_time, step);
}

void viz_console_open(VizWorld *world, const char *command, bool verbose)
{
    console.command = command;
    console.verbose = verbose;
    console.is_silent = !viz_is_first_rank(world);
    console.start_time = viz_console_clock();
    console.next_bar_time = console.start_time + seconds_before_bar;
    handle_signals();
    viz_console_print_to(world, "-");
    world->temporary = &console.temporary;
    viz_world_set_printer(world, print_text, NULL);
    if (isatty(STDERR_FILENO) && !console.is_silent)
        viz_world_set_progress(world, draw_bar, NULL);
}

bool viz_console_print_to(VizWorld *world, const char *path)
{
    bool is_standard = strcmp(path, "-") == 0;
    FILE *stream = is_standard ? stdout : fopen(path, "we");
    if (!stream)
        return viz_fail(world, "cannot write %s: %s", path, strerror(errno));
    console.print_stream = stream;
    console.print_path = is_standard ? "to standard output" : path;
    console.prints_to_terminal = isatty(fileno(stream));
    return true;
}

bool viz_console_close(VizWorld *world)
{
    viz_console_clear();
    if ((console.print_stream == stdout ? fflush(stdout) : fclose(console.print_stream)) != 0)
        console.print_error = errno;
    console.print_stream = stdout;
    return !console.print_error ||
           viz_fail(world, "cannot write %s: %s", console.print_path, strerror(console.print_error));
}

__attribute__((format(printf, 1, 0))) static void say(const char *format, va_list arguments)
{
    if (console.is_silent)
        return;
    viz_console_clear();
    if (fflush(console.print_stream) != 0)
        console.print_error = errno;
    fprintf(stderr, "%s%s: ", console.line_is_open ? "\n" : "", console.command);
    console.line_is_open = false;
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
}

void viz_console_say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
}

void viz_console_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (console.verbose)
        say(format, arguments);
    va_end(arguments);
}
