/* The whole check, and which part of the checker takes each top-level item. */
#include "frontend/signatures.h"
#include <string.h>

static void check_top_level_block(const Context *context, const Syntax *syntax)
{
    Program *program = context->checker->program;
    const struct {
        const char *name;
        Place place;
        Stmt **slot;
    } blocks[] = {
        {"initialize", PLACE_INITIALIZE, &program->initialize},
        {"start", PLACE_GLOBAL_STEP, &program->start},
        {"update", PLACE_GLOBAL_STEP, &program->update},
        {"global", PLACE_GLOBAL_STEP, &program->update},
        {"main", PLACE_MAIN, &program->main},
    };
    for (int i = 0; i < COUNT_OF(blocks); i++) {
        if (strcmp(syntax->token->text, blocks[i].name) != 0)
            continue;
        if (blocks[i].place == PLACE_GLOBAL_STEP && !program->strand)
            report_error(syntax->token->span, "a global `%s` block must follow the strand", blocks[i].name);
        else
            check_named_block(context, syntax, blocks[i].place, blocks[i].slot);
    }
}

void check_item(Context *context, const Syntax *item)
{
    switch (item->kind) {
    case SYNTAX_STRUCT:
        check_struct(context, item);
        break;
    case SYNTAX_FUNCTION:
        check_function(context, item);
        break;
    case SYNTAX_STRAND:
        check_strand(context, item);
        break;
    case SYNTAX_NAMED_BLOCK:
        check_top_level_block(context, item);
        break;
    case SYNTAX_GRID:
    case SYNTAX_COLLECTION:
        check_creation(context, item);
        break;
    default:
        check_global(context, item);
    }
}

static void check_whole_program(const Checker *checker, const Module *module)
{
    bool is_importable = module->dialect == DIALECT_VIZ && module->has_items && !module->has_program_items;
    const Program *program = checker->program;
    bool has_outputs = false;
    for (int i = 0; i < program->globals.count; i++)
        has_outputs |= program->globals.items[i]->is_output;
    if (program->strand)
        finish_strand(checker);
    else if (!program->main && !has_outputs && !(is_importable && checker->options->may_be_module))
        report_error((Span){.source = program->source}, "the program has nothing to run: it needs a strand or `main`");
    check_constant_flags(checker);
}

const Program *frontend_check(const FrontendOptions *options)
{
    int errors = error_count();
    Checker checker = {.options = options, .program = NEW(Program)};
    declare_builtins(&checker);
    load_prelude(&checker);
    const Module *module = error_count() == errors ? load_module(&checker, options->path, (Span){0}, 0) : NULL;
    if (module && !module->has_failed)
        check_whole_program(&checker, module);
    if (error_count() == errors)
        check_program_flow(&checker);
    checker.program->variable_count = checker.variables.count;
    return error_count() == errors ? checker.program : NULL;
}
