#include "driver/compile.h"
#include "codegen/codegen.h"
#include "ir/explain/explain.h"
#include "ir/lower/lower.h"
#include "ir/passes/passes.h"
#include "support/diagnostics.h"
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    void (*run)(Module *module);
    bool is_optional; /* it only makes programs faster */
} passes[] = {
    {"lower", NULL, false}, /* makes the module */
    {"scalarize", scalarize, false},
    {"fields", inline_fields, false},
    {"simplify", simplify, false},
    {"inline", inline_procedures, true},
    {"globals", forward_globals, true},
    {"variants", compile_variants, true},
    {"unroll", unroll_loops, true},
    {"halos", check_halos, false},
    {"producers", fuse_producers, true},
    {"merge", merge_launches, true},
    {"hoist", hoist, false},
    {"strings", require_host_strings, false},
    {"rays", straighten_rays, true},
    {"fuse", fuse_loads, false},
    {"sink", sink, true},
    {"flatten", flatten_branches, true},
    {"contract", contract_products, true},
    {"skip", skip_probes, true},
    {"release", release_handles, false},
    {"variance", find_variance, false},
};

const char *pass_name(int index)
{
    return index < COUNT_OF(passes) ? passes[index].name : NULL;
}

bool pass_is_optional(int index)
{
    return passes[index].is_optional;
}

/* The mistake is the compiler's own, so it must not pass for a refusal of the program. */
static void verify_or_abort(Module *module, const char *pass)
{
    verify_module(module, pass);
    if (error_count())
        abort();
}

Module *compile_module(const CompileOptions *options)
{
    const Program *program = frontend_check(&options->frontend);
    if (!program)
        return NULL;
    for (int i = 0; options->sources && i < program->paths.count; i++)
        PUSH(*options->sources, program->paths.items[i]);
    Module module = {.use_double = options->frontend.use_double, .long_int = options->frontend.long_int};
    module.is_sequential = options->is_sequential;
    module.target = options->target;
    module.uses_mpi = options->uses_mpi;
    lower_program(&module, program);
    const Module lowered = module;
    for (int i = 0; i < COUNT_OF(passes) && !error_count(); i++) {
        if (passes[i].run && !(options->skipped_passes >> i & 1))
            passes[i].run(&module);
        if (options->dump_ir && (!strcmp(options->dump_ir, "all") || !strcmp(options->dump_ir, passes[i].name))) {
            printf("; after %s\n", passes[i].name);
            print_module(stdout, &module);
        }
        if (options->verify && !error_count())
            verify_or_abort(&module, passes[i].name);
    }
    if (options->explain && !error_count())
        explain_module(stdout, &lowered, &module);
    return error_count() ? NULL : arena_copy(&module, sizeof module);
}

const char *module_to_c(Module *module, const CompileOptions *options, const char *more_host_code)
{
    return generate_c(module, options->lanes, options->debug, more_host_code);
}
