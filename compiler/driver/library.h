/* From a program to the files of its library. A function that returns false has complained. */
#pragma once
#include "driver/toolchain.h"

/* STEM.h, STEM.json, and STEM.so or STEM.o. */
bool make_library(const char *root, const Options *options);
/* A package that holds those and the Python. If it goes to the cache, its path is printed. */
bool make_python_package(const char *root, const Options *options);

/* The path of a library's files, without their extensions. */
const char *library_stem(const Options *options);
