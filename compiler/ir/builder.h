/* Makes nodes. It folds constants, and gives back an equal node where one is in scope, so every pass that rebuilds the
 * program also numbers its values. */
#pragma once
#include "ir/module.h"

typedef struct {
    Module *module;
    Region *region;    /* where new nodes go */
    bool is_reachable; /* false after an exit, when nothing may be built */
    bool hoists;       /* put each node outside the loops and launches that it does not depend on */
    Span span;         /* given to new nodes */

    struct Numbered **buckets;
    int bucket_count, numbered_count;
    int epoch;        /* counts effects */
    Table line_sizes; /* how many nodes each line of source has made */
} Builder;

Node *constant(const Type *type, Attributes attributes);
Node *constant_bool(bool value);
Node *constant_integer(const Builder *builder, const Type *type, int64_t value);
Node *constant_real(const Builder *builder, double value);
/* Of any scalar type. */
Node *constant_number(const Builder *builder, const Type *type, double value);
Node *constant_string(const Builder *builder, const char *text);
bool is_number(const Node *node, double value);

#define NO_ATTRIBUTES ((Attributes){0})
#define INTEGER(value) ((Attributes){.integer = (value)})

Node *build(Builder *builder, Op op, const Type *type, Values operands, Attributes attributes);
/* An op with several results. */
Values build_many(Builder *builder, Op op, Types types, Values operands, Attributes attributes);

/* Pairwise ops, whose type follows from their operands. */
Node *unary(Builder *builder, Op op, Node *a);
Node *binary(Builder *builder, Op op, Node *a, Node *b);
Node *choose(Builder *builder, Node *condition, Node *a, Node *b);
Node *cast(Builder *builder, const Type *type, Node *a);

/* A construct is opened, has each of its regions entered and filled, and is closed. Entering gives the parameters. */
Node *open_construct(Builder *builder, Op op, const Type *type, Values operands, Attributes attributes);
Values enter_region(Builder *builder, Node *construct, Types parameters);
void build_exit(Builder *builder, Node *target, Values operands);
/* An `if` whose first branch only leaves `target`. */
void exit_if(Builder *builder, Node *condition, Node *target, Values operands);
void build_repeat(Builder *builder, Values operands);
/* Gives the results. If nothing leaves the construct, there are none, and what follows is unreachable. */
Values close_construct(Builder *builder, Node *construct);

/* Whether it is a host op that refuses some operands. Hoisting leaves those where they are. */
bool may_refuse(Op op, const Attributes *attributes);

Types value_types(Values values);

/* A simpler value that equals the op's, or NULL. */
Node *fold_op(Builder *builder, Op op, const Type *type, Values operands, const Attributes *attributes);
