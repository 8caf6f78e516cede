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
/* And whether a permutation can stand for their gather: they read scalars that mostly lie within two vectors of a row.
 */
bool reads_nearby(const Module *module, const Node *load, bool is_on_device);

/* The scattered positions from which a launch's elements start, if it should run them in their order; or NULL. */
Node *find_seeds(const Node *launch);

/* After `variance`: whether it does. */
static inline bool sorts_seeds(const Node *launch)
{
    return !launch->packs_squares && launch->regions[0]->parameters.items[0]->variance == VARYING;
}

/* The partial derivative of a field along an axis, as a field that belongs to no region. */
Node *differentiate(Module *module, Node *field, int axis);
