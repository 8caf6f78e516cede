/* Running a launch now, in parts: divided among the ranks, streaming its inputs, or both. */
#pragma once
#include "blocks/work.h"

/* Every input that is not read in parts is whole. */
bool viz_run_work(VizWork *work, bool is_divided);
