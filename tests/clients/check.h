/* What the test clients share. Each is a host program whose exit status says whether its checks held. */
#pragma once
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))
#define CHECK(condition) check(condition, #condition, __FILE__, __LINE__)

static inline void check(bool holds, const char *condition, const char *file, int line)
{
    if (!holds) {
        fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, condition);
        _Exit(1);
    }
}

/* Frees the text. */
static inline bool mentions(char *errors, const char *words)
{
    bool does = errors && strstr(errors, words);
    if (!does)
        fprintf(stderr, "\"%s\" lacks \"%s\"\n", errors ? errors : "", words);
    free(errors);
    return does;
}

typedef struct {
    char text[16384];
} Printed;

static inline bool keep_text(void *printed, char *text)
{
    char *kept = ((Printed *)printed)->text;
    snprintf(kept + strlen(kept), sizeof(Printed) - strlen(kept), "%s", text);
    return false;
}

typedef struct {
    const char *name;
    void (*run)(void);
} Case;

/* Runs the case that the command line names, and fails if there is none. */
static inline int run_case(const Case *cases, int count, int argc, char **argv)
{
    for (int i = 0; argc == 2 && i < count; i++)
        if (strcmp(argv[1], cases[i].name) == 0) {
            cases[i].run();
            return 0;
        }
    return 1;
}

#define CASE(function) ((Case){#function, function})
