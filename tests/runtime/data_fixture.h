/* A world of a program that has no code, for each test of runtime/data and runtime/io. */
#pragma once
#include "data/image.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static inline int make_world(void **state)
{
    static const char *const strings[] = {"", "100%s"};
    static const VizSite sites[] = {{VIZ_FAULT_INDEX, "a.viz:3", NULL}, {VIZ_FAULT_DIVISION, "a.viz:9", NULL}};
    static const VizProgram program = {
        .name = "a", .real_type = VIZ_FLOAT, .string_count = 2, .strings = strings, .site_count = 2, .sites = sites};
    *state = viz_world_new(&program);
    return *state ? 0 : -1;
}

static inline int free_world(void **state)
{
    viz_world_free(*state);
    return 0;
}

#define WORLD_TEST(function) cmocka_unit_test_setup_teardown(function, make_world, free_world)

static inline void assert_error_has(const VizWorld *world, const char *words)
{
    if (!strstr(viz_world_error(world), words))
        fail_msg("'%s' lacks '%s'", viz_world_error(world), words);
}
