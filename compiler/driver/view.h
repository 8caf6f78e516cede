/* `vizc view`. The viewer is a program of its own, which calls vizc again whenever a source changes. */
#pragma once
#include "driver/options.h"

/* Returns only if it fails. */
bool start_viewer(const char *root, const Options *options);
/* Builds, through the cache, the library that the viewer loads. It prints the path, and then each source's. */
bool build_for_viewer(const char *root, Options *options);
