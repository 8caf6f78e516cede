/* The executables, libraries and Python packages that vizc has built, each named by a hash of all that went into it. */
#pragma once
#include "driver/toolchain.h"

/* The path of what this toolchain makes of a text, or NULL after a complaint. If it is not built, room has been made,
 * and the caller is to put it there in one step. */
const char *cache_entry(const Toolchain *toolchain, const char *text, bool *is_built);

/* The path of the product of some C, which it builds if need be; or NULL after a complaint. */
const char *cached_product(const char *root, const Options *options, Product product, const char *c_text);
