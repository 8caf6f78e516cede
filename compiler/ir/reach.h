/* What a launch reads of the inputs that are not a stencil's: its index arithmetic, as steps that the runtime takes on
 * intervals. viz/reach.h describes them. */
#pragma once
#include "ir/module.h"

typedef struct {
    const char *kind; /* the name of a VizStepKind, less its prefix */
    int bits, a, b;
    bool follows_element, is_declared;
} Step;

/* A constant or a value of the host's; or with `other`, whether two images are alike. */
typedef struct {
    const Node *node, *other;
} StepValue;

typedef struct {
    int input, support;
    int steps[MAX_DIMENSION];
} Read;

enum { ANY_STEP = 0 };

typedef struct {
    LIST(Step) steps;
    LIST(StepValue) values;
    LIST(Read) reads;
} Reach;

/* The images and then the sequences that its kernel takes from the host. */
Values launch_inputs(const Node *launch);
Reach find_reach(const Module *module, const Node *launch, Values inputs);

/* Why the launch cannot run in parts, to follow "it"; or NULL. */
const char *why_whole(const Node *launch);
