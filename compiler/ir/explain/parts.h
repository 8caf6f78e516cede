/* What a part of a launch reads, and under --mpi whether the ranks share the launch. */
#pragma once
#include "ir/explain/report.h"

void explain_parts(Report *report, const Module *module, const Node *launch, int kernel);
