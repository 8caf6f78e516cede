/* What the driver needs of the operating system. A function that returns false or NULL has complained. */
#pragma once
#include "support/arena.h"
#include "support/source.h"
#include <signal.h>
#include <stdbool.h>

typedef LIST(const char *) Words;

/* Writes "vizc: error: ..." on standard error, and returns false. */
bool complain(const char *format, ...) PRINTF_LIKE(1, 2);
/* The same, for the failure in errno. */
bool complain_of_errno(const char *verb, const char *path);

/* The folder that holds bin/vizc, and so also include, lib and share. */
const char *installation(void);
const char *folder_of(const char *path);
/* Where the shell would find a command; or NULL, without a complaint. */
const char *find_command(const char *name);
/* With a blank between each two. */
const char *joined(Words words);

/* The file that writing `path` is to replace, at the end of any links. It is never the program's source. */
const char *file_to_replace(const char *path, const char *source);
/* In one step, or else it leaves the file as it was. */
bool replace_with_text(const char *path, const char *text);
bool write_text_file(const char *path, const char *text);
/* Runs commands side by side, and says whether all succeeded. No shell is involved. */
bool run_commands(const Words *commands, int count, bool verbose);
int usable_cores(void);

/* A private folder in which a file is made, to be renamed into the folder above. While one is open, signals that would
 * end vizc wait, so it is not left behind. */
typedef struct {
    const char *path;
    sigset_t signals_before;
} Workshop;

#define WORKSHOP_PREFIX ".vizc-"

/* False, with errno set and without a complaint, if the folder cannot be written. */
bool open_workshop(Workshop *workshop, const char *parent);
void close_workshop(const Workshop *workshop);
/* Removes a file, or a folder and all in it, as far as it can. */
void remove_tree(const char *path);

/* A text that is written in full beside a file, ready to take its place. Several end in the reverse of their order. */
typedef struct {
    Workshop workshop;
    const char *path, *temporary;
} Replacement;

bool begin_replacement(Replacement *replacement, const char *path, const char *text);
/* Whether it took effect. */
bool end_replacement(const Replacement *replacement, bool takes_effect);
