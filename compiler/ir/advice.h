/* What modifiers have left in a launch. */
#pragma once
#include "ir/builder.h"
#include "ir/module.h"

/* The launch's first ADVICE of a kind, or NULL. */
const Node *find_advice(const Node *launch, Advice kind);
bool runs_on_device(const Module *module, const Node *launch);

/* The halos, declared or implied, that hold at a read of an image or a sequence, and that may be its input's. */
Values halos_at(const Node *read);
/* Whether it is, whatever the run. Otherwise it is if the read's image is alike with `halo_input`. */
bool is_surely_of(const Node *halo, const Node *input);
Node *halo_input(const Node *halo);
/* The least (side 0) or greatest (side 1) index that it allows on an axis, as a long. */
Node *halo_limit(const Node *halo, int axis, int side);

Node *without_border(const Node *image);
/* Whether two images are the same samples in the same place. */
Node *are_alike(Builder *builder, Node *a, Node *b);
