/* The passes, in the order in which they run. Each file says what its pass does. */
#pragma once
#include "ir/module.h"

void scalarize(Module *module);
void inline_fields(Module *module);
void simplify(Module *module);
void forward_globals(Module *module);
void merge_launches(Module *module);
void hoist(Module *module);
void straighten_rays(Module *module);
void fuse_loads(Module *module);
void sink(Module *module);
void flatten_branches(Module *module);
void contract_products(Module *module);
void release_handles(Module *module);
void find_variance(Module *module);

/* The partial derivative of a field along an axis, as a field that belongs to no region. */
Node *differentiate(Module *module, Node *field, int axis);

/* The offsets from its own element at which a launch reads an image, if they are all constants. */
typedef struct {
    bool is_bounded;
    int64_t lo[MAX_DIMENSION], hi[MAX_DIMENSION];
} Footprint;

Footprint find_footprint(const Node *launch, const Node *image);
/* Of one SAMPLE of an image whose footprint is bounded. */
int64_t sample_offset(const Node *launch, const Node *sample, int axis);
