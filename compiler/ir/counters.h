/* Recognises loops over a range. */
#pragma once
#include "ir/ir.h"

/* The parameter of a loop that runs from `first` to `last`. All are NULL if the loop is of another kind. */
typedef struct {
    Node *index, *first, *last;
} Counter;

Counter find_counter(const Node *loop);
