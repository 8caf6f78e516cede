/* The executables that `vizc run` has built, each named by a hash of all that went into it. */
#pragma once
#include "driver/toolchain.h"

/* The path of an executable of this C, which is built only if the cache lacks it. NULL after a complaint. */
const char *cached_executable(const Toolchain *toolchain, const char *c_text);
