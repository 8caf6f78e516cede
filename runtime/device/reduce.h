/* Starting reductions, and joining their partial results. */
#pragma once
#include "viz/host.h"

VizScalar viz_reduce_identity(const VizResult *result);

bool viz_reduces(const VizKernelInfo *kernel);
/* A row has an entry for each of a kernel's results. These leave those of its arrays alone. */
void viz_join_row(const VizKernelInfo *kernel, VizScalar *totals, const VizScalar *row);
/* Sets the totals of so many rows, in order. */
void viz_join_tasks(const VizKernelInfo *kernel, VizScalar *totals, const VizScalar *rows, int64_t count);
