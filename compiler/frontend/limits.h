/* How large a program may be. The front end refuses anything larger, so that no later pass exhausts its stack or its
 * memory. support/types.h bounds a tensor's rank, support/source.h the size of a file, and the IR what a
 * program expands to. docs/limits.md states them all. */
#pragma once

enum {
    MAX_TOKENS = 500000,     /* of one file */
    MAX_NESTING = 1000,      /* of expressions and statements; each operator of a chain is a level */
    MAX_CALL_NESTING = 2000, /* the same, counted through the bodies of the functions called */
    MAX_TYPE_NESTING = 32,
    MAX_TENSOR_SIZE = 4096, /* reals in a tensor */
    MAX_FIXED_SIZE = 65536, /* numbers in a fixed sequence or a struct */
    MAX_MEMBERS = 1024,     /* of a struct, and state variables of a strand */
    MAX_CONTINUITY = 1000,
    MAX_ITERATORS = 16,  /* of one comprehension */
    MAX_OVERLOADS = 256, /* of one name in one file */
    MAX_SPECIALISATIONS = 4096,
    MAX_SPECIALISATION_NESTING = 64,
    MAX_IMPORT_NESTING = 64,
};
