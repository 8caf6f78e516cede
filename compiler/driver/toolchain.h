/* From generated C to an executable or a library. */
#pragma once
#include "driver/options.h"
#include "driver/system.h"

/* All hold the runtime. The last two are libraries, which export only the functions that the generated C marks. */
typedef enum { PRODUCT_EXECUTABLE, PRODUCT_MAIN_OBJECT, PRODUCT_SHARED, PRODUCT_OBJECT } Product;

typedef struct {
    Product product;
    const char *compiler_path;
    const char *include_folder, *runtime_library;
    Words compile, link; /* the commands, up to their files */
    /* With an accelerator: the command for its part of the program, and any archive of its adapter. */
    Words compile_device;
    const char *device_compiler_path, *adapter_library;
    const char *network_library; /* NULL without MPI */
    Words libraries;             /* what follows the runtime in the link; for an object, in the host program's */
    bool verbose;
} Toolchain;

/* False after a complaint, as is the next. */
bool find_toolchain(const char *root, const Options *options, Product product, Toolchain *toolchain);
/* Replaces `path` in one step, or else leaves it as it was. */
bool build_product(const Toolchain *toolchain, const char *c_text, const char *path);
