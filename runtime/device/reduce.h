/* Joining the partial results of reductions. */
#pragma once
#include "viz/host.h"

VizScalar viz_reduce_identity(const VizResult *result);
VizScalar viz_reduce_join(const VizResult *result, VizScalar first, VizScalar second);
