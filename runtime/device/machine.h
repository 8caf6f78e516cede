/* What the operating system lets this process use. Both calls read files, and take tens of microseconds. */
#pragma once
#include <stdint.h>

/* The CPUs of the affinity mask, or fewer under a control group's quota. At least 1. */
int viz_machine_cpus(void);

/* The bytes that may still be filled: the least of what the physical memory, the control groups and the limits on the
 * address space leave. */
int64_t viz_machine_memory(void);
