/* From generated C to an executable. */
#pragma once
#include "driver/options.h"
#include "driver/system.h"

typedef struct {
    const char *compiler_path;
    const char *include_folder, *runtime_library;
    Words compile, link; /* the commands, up to their files */
    Words libraries;     /* what follows the runtime in the link */
    bool verbose;
} Toolchain;

/* False after a complaint, as is the next. */
bool find_toolchain(const char *root, const Options *options, Toolchain *toolchain);
/* Replaces `path` in one step, or else leaves it as it was. */
bool build_executable(const Toolchain *toolchain, const char *c_text, const char *path);
