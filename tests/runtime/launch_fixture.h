/* A world for hand-written kernels, which keeps what they print. */
#pragma once
#include "data/array.h"
#include "data/text.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cmocka.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

enum { INDEX_SITE, DIVISION_SITE, MEMORY_SITE, BIRTHS_SITE, LAUNCH_SITE };
static const VizSite SITES[] = {{VIZ_FAULT_INDEX, "test.viz:1", NULL},
                                {VIZ_FAULT_DIVISION, "test.viz:2", NULL},
                                {VIZ_FAULT_MEMORY, "test.viz:3", NULL},
                                {VIZ_FAULT_BIRTHS, "test.viz:4", NULL},
                                {VIZ_FAULT_LAUNCH, "test.viz:5", NULL}};

static const int THREAD_COUNTS[] = {1, 2, 7};

/* So high that a launch's packets are shared among the threads. */
enum { HEAVY = 1000000 };

typedef struct {
    VizProgram program;
    VizWorld *world;
    VizText printed; /* terminated */
} Fixture;

static inline bool keep_text(void *data, const char *text, size_t length)
{
    VizText *printed = data;
    bool is_kept = viz_text_append(printed, text, length) && viz_text_append(printed, "", 1);
    printed->length -= is_kept;
    return is_kept;
}

static inline VizWorld *open_world(Fixture *fixture, VizProgram program, int threads, int blocks)
{
    program.name = "test";
    program.real_type = VIZ_FLOAT;
    program.sites = SITES;
    program.site_count = COUNT_OF(SITES);
    *fixture = (Fixture){.program = program};
    fixture->world = viz_world_new(&fixture->program);
    assert_non_null(fixture->world);
    assert_true(keep_text(&fixture->printed, "", 0));
    viz_world_set_threads(fixture->world, threads);
    viz_world_set_blocks(fixture->world, blocks);
    viz_world_set_printer(fixture->world, keep_text, &fixture->printed);
    return fixture->world;
}

static inline void close_world(Fixture *fixture)
{
    viz_world_free(fixture->world);
    viz_text_free(&fixture->printed);
}

static inline void assert_error_has(const VizWorld *world, const char *part)
{
    if (!strstr(viz_world_error(world), part))
        fail_msg("\"%s\" lacks \"%s\"", viz_world_error(world), part);
}

/* Appends a line as the format "%i:%i\n" prints it. */
static inline void expect_line(VizText *expected, int64_t first, int64_t second)
{
    char line[64];
    int length = snprintf(line, sizeof line, "%lld:%lld\n", (long long)first, (long long)second);
    assert_true(keep_text(expected, line, (size_t)length));
}

static inline void print_line(VizWorker *worker, int phase, int64_t element, int64_t first, int64_t second)
{
    viz_print(worker, phase, element, "%i:%i\n", (VizScalar[]){{.integer = first}, {.integer = second}});
}

/* Leaves the process only a little more address space than it has, and returns the limit to restore. */
static inline struct rlimit limit_memory(void)
{
    enum { ALLOWED_BYTES = 96 << 20 };
    char line[256] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    assert_non_null(file);
    assert_non_null(fgets(line, sizeof line, file));
    assert_int_equal(fclose(file), 0);
    struct rlimit old;
    assert_int_equal(getrlimit(RLIMIT_AS, &old), 0);
    struct rlimit limit = {strtoull(line, NULL, 10) * (rlim_t)getpagesize() + ALLOWED_BYTES, old.rlim_max};
    assert_int_equal(setrlimit(RLIMIT_AS, &limit), 0);
    return old;
}
