/* The passes, in the order in which they run. Each file says what its pass does. */
#pragma once
#include "ir/module.h"

void scalarize(Module *module);
void inline_fields(Module *module);
void simplify(Module *module);
void inline_procedures(Module *module);
void forward_globals(Module *module);
void compile_variants(Module *module);
void unroll_loops(Module *module);
void check_halos(Module *module);
void fuse_producers(Module *module);
void merge_launches(Module *module);
void hoist(Module *module);
void require_host_strings(Module *module);
void straighten_rays(Module *module);
void fuse_loads(Module *module);
void sink(Module *module);
void flatten_branches(Module *module);
void contract_products(Module *module);
void skip_probes(Module *module);
void release_handles(Module *module);
void find_variance(Module *module);

/* Steps of `hoist`. The first gives whether it moved anything. */
bool lift_refusing_ops(Module *module);
void require_host_data(Module *module);

/* After `variance`: whether the lanes read consecutive places of one image or sequence. */
bool reads_a_row(const Node *load);

/* The scattered positions from which a launch's elements start, if it should run them in their order; or NULL. */
Node *find_seeds(const Node *launch);

/* After `variance`: whether it does. */
static inline bool sorts_seeds(const Node *launch)
{
    return !launch->packs_squares && launch->regions[0]->parameters.items[0]->variance == VARYING;
}

/* The partial derivative of a field along an axis, as a field that belongs to no region. */
Node *differentiate(Module *module, Node *field, int axis);

/* The parameter of a loop that runs from `first` to `last`. All are NULL if the loop is of another kind. */
typedef struct {
    Node *index, *first, *last;
} Counter;

Counter find_counter(const Node *loop);

/* A sum that the host can evaluate before a launch. */
typedef struct {
    int64_t constant;
    Values added, subtracted;
} Bound;

typedef LIST(Bound) Bounds;

/* The offsets from its own element at which a launch reads an image: from the least of `lo` to the greatest of `hi`. */
typedef struct {
    bool is_bounded;
    Bounds lo[MAX_DIMENSION], hi[MAX_DIMENSION];
} Footprint;

Footprint find_footprint(const Node *launch, const Node *image);
/* The least (side -1) or greatest (side 1) offset of one SAMPLE. False if it is unknown. */
bool sample_offset(const Node *launch, const Node *sample, int axis, int side, Bound *offset);
