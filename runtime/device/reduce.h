/* What a reduction over nothing gives. */
#pragma once
#include "viz/host.h"

VizScalar viz_reduce_identity(const VizResult *result);
