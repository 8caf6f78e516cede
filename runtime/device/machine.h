/* What the operating system lets this process use. Both calls read files, and take tens of microseconds. */
#pragma once
#include <stdint.h>

/* Asking the machine for its memory costs as much as filling a megabyte. */
enum { VIZ_UNCHECKED_BYTES = 16 << 20 };

/* The CPUs of the affinity mask, or fewer under a control group's quota. At least 1. */
int viz_machine_cpus(void);

/* The bytes that may still be filled: the least of what the physical memory, the control groups and the limits on the
 * address space leave. */
int64_t viz_machine_memory(void);
