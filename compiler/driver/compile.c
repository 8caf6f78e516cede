#include "driver/compile.h"
#include "codegen/codegen.h"
#include "ir/explain/explain.h"
#include "ir/lower/lower.h"
#include "ir/passes/passes.h"
#include "ir/strings.h"
#include "support/diagnostics.h"
#include <string.h>

static const struct {
    const char *name;
    void (*run)(Module *module);
} passes[] = {
    {"lower", NULL}, /* makes the module */
    {"scalarize", scalarize},
    {"fields", inline_fields},
    {"simplify", simplify},
    {"inline", inline_procedures},
    {"globals", forward_globals},
    {"variants", compile_variants},
    {"unroll", unroll_loops},
    {"producers", fuse_producers},
    {"merge", merge_launches},
    {"hoist", hoist},
    {"strings", require_host_strings},
    {"rays", straighten_rays},
    {"fuse", fuse_loads},
    {"sink", sink},
    {"flatten", flatten_branches},
    {"contract", contract_products},
    {"release", release_handles},
    {"variance", find_variance},
};

const char *pass_name(int index)
{
    return index < COUNT_OF(passes) ? passes[index].name : NULL;
}

Module *compile_module(const CompileOptions *options)
{
    const Program *program = frontend_check(&options->frontend);
    if (!program)
        return NULL;
    for (int i = 0; options->sources && i < program->paths.count; i++)
        PUSH(*options->sources, program->paths.items[i]);
    Module module = {.use_double = options->use_double, .long_int = options->frontend.long_int};
    module.is_sequential = options->is_sequential;
    module.target = options->target;
    lower_program(&module, program);
    const Module lowered = module;
    for (int i = 0; i < COUNT_OF(passes) && !error_count(); i++) {
        if (passes[i].run)
            passes[i].run(&module);
        if (options->dump_ir && (!strcmp(options->dump_ir, "all") || !strcmp(options->dump_ir, passes[i].name))) {
            printf("; after %s\n", passes[i].name);
            print_module(stdout, &module);
        }
        if (options->verify && !error_count())
            verify_module(&module, passes[i].name);
    }
    if (options->explain && !error_count())
        explain_module(stdout, &lowered, &module);
    return error_count() ? NULL : arena_copy(&module, sizeof module);
}

const char *module_to_c(Module *module, const CompileOptions *options, const char *more_host_code)
{
    return generate_c(module, options->lanes, options->debug, more_host_code);
}
