/* Runs a command, then prints "meter CPU_SECONDS WALL_SECONDS PEAK_BYTES".
 *
 * A child's peak memory starts at its parent's, so the parent that measures must be small. Python is not. */
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + 1e-9 * time.tv_nsec;
}

static double seconds(struct timeval time)
{
    return time.tv_sec + 1e-6 * time.tv_usec;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fputs("Usage: meter COMMAND [ARGUMENT]...\n", stderr);
        return 1;
    }
    double start = now();
    pid_t child = fork();
    if (child == 0) {
        execvp(argv[1], argv + 1);
        perror(argv[1]);
        _exit(127);
    }
    int status;
    struct rusage usage;
    if (child < 0 || wait4(child, &status, 0, &usage) < 0) {
        perror("meter");
        return 1;
    }
    printf("meter %f %f %ld\n", seconds(usage.ru_utime) + seconds(usage.ru_stime), now() - start,
           1024 * usage.ru_maxrss);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
