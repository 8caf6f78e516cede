/* The types of the language, which the checker and the IR share. They are interned: compare the pointers. */
#pragma once
#include "support/arena.h"
#include <limits.h>
#include <stdbool.h>

enum { MAX_RANK = 8, MAX_DIMENSION = 3, SMOOTH = INT_MAX };

typedef enum {
    TYPE_ERROR, /* of an expression whose fault is already reported */
    TYPE_VOID,
    TYPE_BOOL,
    TYPE_INT,
    TYPE_LONG,
    TYPE_STRING,
    TYPE_TENSOR, /* `real` has rank 0 */
    TYPE_FIXED,
    TYPE_SEQUENCE,
    TYPE_STRUCT,
    TYPE_IMAGE,
    TYPE_MESH,
    TYPE_KERNEL,
    TYPE_FIELD,
    TYPE_STRAND,
} TypeKind;

typedef struct Type Type;

typedef struct {
    const char *name;
    const Type *type;
} Member;

struct Type {
    TypeKind kind;
    int rank, shape[MAX_RANK]; /* tensor */
    const Type *element;       /* fixed and dynamic sequence; the tensor of an image or a field */
    int length;                /* fixed sequence */
    int dimension;             /* image, field */
    int continuity;            /* kernel, field; SMOOTH when there is no bound */
    const char *name;          /* struct, strand */
    const Member *members;     /* struct */
    int member_count;
};

extern const Type *const type_error,
    *const type_void, *const type_bool, *const type_int, *const type_long, *const type_string, *const type_real,
                                                                                                   *const type_mesh;

const Type *type_tensor(int rank, const int *shape);
const Type *type_vector(int length);
const Type *type_fixed(const Type *element, int length);
const Type *type_sequence(const Type *element);
const Type *type_image(int dimension, const Type *tensor);
const Type *type_kernel(int continuity);
const Type *type_field(int continuity, int dimension, const Type *tensor);
const Type *type_strand(const char *name);
/* Each call makes a distinct type. */
const Type *type_struct(const char *name, const Member *members, int member_count);

/* A position in a space: `real`, `vec2` or `vec3`. */
const Type *type_position(int dimension);
/* An int or a long. */
bool is_integer(const Type *type);
/* One of those, or a real. */
bool is_number_type(const Type *type);
/* A field or a kernel, which exists only at compile time, so that no branch can choose one. */
bool is_static(const Type *type);
/* A `Cell` or a `Point`, whose first member is its mesh. Only the library can make one, or name its members. */
bool is_mesh_element(const Type *type);
/* The type of `cells(m)` or `points(m)`, which holds nothing but the mesh. */
bool is_mesh_domain(const Type *type);
/* How many reals a tensor has. */
int tensor_size(const Type *tensor);
/* The lengths of its axes. */
const char *shape_list(const Type *tensor, const char *separator);
/* As a program would spell it. */
const char *type_name(const Type *type);
