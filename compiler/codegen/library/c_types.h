/* The C types of a library's functions, which its header spells and its manifest describes. */
#pragma once
#include "support/arena.h"
#include <stdbool.h>

typedef struct CType CType;

typedef struct {
    const char *name; /* "" in a callback's type */
    const CType *type;
    bool is_world;
} CParameter;

typedef LIST(CParameter) CParameters;

struct CType {
    enum { C_NAMED, C_CONST, C_POINTER, C_ARRAY, C_CALLBACK } kind;
    const char *name;
    const CType *inner; /* a callback's is its result */
    int size;
    CParameters parameters;
};

const CType *c_named(const char *name);
const CType *c_pointer(const CType *target);
/* A pointer to a constant of a named type. */
const CType *c_const_pointer(const char *name);
const CType *c_array(const CType *element, int size);
const CType *c_callback(const CType *result, CParameters parameters);

const char *c_prototype(const CType *result, const char *name, CParameters parameters);
