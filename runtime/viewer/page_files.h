/* The page's files. They are read once, so no request ever names a path on disk. */
#pragma once
#include "viewer/texts.h"

typedef struct {
    char *name;
    const char *type;
    VizText contents;
} PageFile;

/* False, with errno set, if they cannot be read. */
bool read_page_files(const char *folder);
/* NULL if there is none. */
const PageFile *find_page_file(const char *name);
