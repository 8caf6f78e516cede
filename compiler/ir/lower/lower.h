/* From a checked program to the IR: host functions and launches over tensors and fields. */
#pragma once
#include "frontend/program.h"
#include "ir/module.h"

/* Fills a module whose precision is set. */
void lower_program(Module *module, const Program *program);
