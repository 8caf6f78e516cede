/* Telling a build system which files a product was made from. */
#pragma once
#include "driver/system.h"

/* Writes a rule in Make's syntax. False after a complaint. */
bool write_depfile(const char *path, const char *target, Words sources);
