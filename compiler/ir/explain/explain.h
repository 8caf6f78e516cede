/* `vizc --explain`: what became of each line of a program. */
#pragma once
#include "ir/module.h"

/* `lowered` is the same program before its passes, which shows what they removed. */
void explain_module(FILE *out, const Module *lowered, const Module *module);
