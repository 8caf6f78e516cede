/* Only the host makes strings. */
#pragma once
#include "ir/module.h"

/* Reports a string that is still made in a kernel, once uniform work has left it. */
void require_host_strings(Module *module);
