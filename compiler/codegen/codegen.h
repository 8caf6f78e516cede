/* From the IR, after its last pass, to one file of C. */
#pragma once
#include "ir/module.h"

/* `lanes` is 0 for the CPU's own width. `marks_lines` adds #line marks. */
const char *generate_c(Module *module, int lanes, bool marks_lines, const char *more_host_code);
