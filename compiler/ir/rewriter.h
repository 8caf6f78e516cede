/* Copies code through a builder, which folds and numbers it again, leaving out what is dead and straightening control
 * flow on the way. Most passes are a rewriter with a rule for the few ops that they change. */
#pragma once
#include "ir/builder.h"
#include "ir/node_map.h"

typedef struct Rewriter Rewriter;

/* Rewrites a node and returns true, or returns false to have it copied. */
typedef bool Rule(Rewriter *rewriter, Node *node);

struct Rewriter {
    Builder *builder;
    Rule *rule; /* or NULL */
    /* If a value becomes several, the types of those that stand for one of this type. Otherwise NULL. */
    Types (*split)(const Type *type);
    void *context;
    NodeMap images, targets;
};

/* What stands for an old value. One from outside the code that is being copied stands for itself. */
Values images_of(const Rewriter *rewriter, Node *old);
Values images_of_all(const Rewriter *rewriter, Values old);
Node *image_of(const Rewriter *rewriter, Node *old);
void set_images(Rewriter *rewriter, Node *old, Values images);
void set_image(Rewriter *rewriter, Node *old, Node *image);
/* Deals a list out to the old values, as many to each as it splits into. */
void deal_images(Rewriter *rewriter, Values old, Values images);

/* Copies a node, as if there were no rule for it. */
void copy_node(Rewriter *rewriter, Node *old);
/* Rewrites a region, but for its last node, into the builder's place. */
void rewrite_all_but_last(Rewriter *rewriter, const Region *old);
/* Rewrites a region that runs exactly once, and gives its results. It needs a block only if it is left before its end.
 */
Values rewrite_once(Rewriter *rewriter, const Region *old);
/* The operands of an exit that its target still needs. */
Values live_exit_operands(const Node *exit);
Values live_values(Values old);

/* Rewrites the body of a field, whose parameters have their images, into the builder's place. Gives its results. */
Values rewrite_field_body(Rewriter *rewriter, Node *field);

/* Replaces each function of a module by a copy. `settings` has the rule, and `hoists` is as for a builder.
 * The next call frees the copy, and all that its rule allocates but what is LASTING. */
void rewrite_module(Module *module, Rewriter settings, bool hoists);
