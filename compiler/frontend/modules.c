/* Reads the prelude, the program and what it imports. Each file is a module. */
#include "frontend/checker.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* The same for every path to one file, and NULL if there is none. */
static const char *file_identity(const char *path)
{
    char *real = realpath(path, NULL);
    const char *identity = real ? intern_string(real) : NULL;
    free(real);
    return identity;
}

/* NULL if there is no such module. A file never finds itself, so `render.viz` may import the library's "render". */
static const char *find_module(const Context *context, const char *name)
{
    const char *file = ends_with(name, ".viz") ? name : arena_format("%s.viz", name);
    const char *importer = context->module->source->path, *slash = strrchr(importer, '/');
    int folder_length = slash && file[0] != '/' ? (int)(slash + 1 - importer) : 0;
    const char *const paths[] = {
        arena_format("%.*s%s", folder_length, importer, file),
        arena_format("%s/%s", context->checker->options->library_folder, file),
    };
    for (int i = 0; i < COUNT_OF(paths); i++) {
        const char *identity = file_identity(paths[i]);
        if (identity && identity != context->module->identity)
            return paths[i];
    }
    return NULL;
}

/* The library's module NAME.viz also gives what it imports from the folder NAME. */
static bool is_part_of(const Module *part, const Module *whole)
{
    size_t stem = strlen(whole->identity) - strlen(".viz");
    return whole->source->is_library && strncmp(part->identity, whole->identity, stem) == 0 &&
           part->identity[stem] == '/';
}

static void add_import(Context *context, const Module *imported)
{
    Module *module = context->module;
    bool is_new = imported != context->checker->prelude;
    for (int i = 0; i < module->imports.count; i++)
        is_new &= module->imports.items[i].module != imported;
    if (is_new)
        PUSH(module->imports, (Import){imported, context->checker->symbol_count++});
    for (int i = 0; i < imported->imports.count; i++)
        if (is_part_of(imported->imports.items[i].module, imported))
            add_import(context, imported->imports.items[i].module);
}

static bool import_module(Context *context, const Token *name, int depth)
{
    const char *path = find_module(context, name->text);
    if (!path) {
        report_error(name->span, "there is no module \"%s\" beside this file or in the standard library", name->text);
        return false;
    }
    if (depth >= MAX_IMPORT_NESTING) {
        report_error(name->span, "imports are nested too deeply: the limit is %d", MAX_IMPORT_NESTING);
        return false;
    }
    const Module *imported = load_module(context->checker, path, name->span, depth + 1);
    if (imported && !imported->is_finished)
        report_error(name->span, "this import closes a cycle: \"%s\" itself imports this file", name->text);
    if (!imported || !imported->is_finished || imported->has_failed)
        return false;

    add_import(context, imported);
    return true;
}

/* False if it gave up, because names that the rest would use are missing. */
static bool check_items(Checker *checker, Module *module, SyntaxList items, int depth)
{
    Context context = {
        .checker = checker, .module = module, .scope = &module->scope, .horizon = INT_MAX, .place = PLACE_GLOBAL};
    for (int i = 0; i < items.count; i++) {
        const Syntax *item = items.items[i];
        bool suits_module =
            item->kind == SYNTAX_FUNCTION || item->kind == SYNTAX_STRUCT || item->kind == SYNTAX_CONSTANT;
        module->has_program_items |= !suits_module && item->kind != SYNTAX_IMPORT;
        module->has_items = true;
        if (item->kind == SYNTAX_IMPORT) {
            if (!import_module(&context, item->token, depth))
                return false;
        } else if (depth > 0 && !suits_module) {
            report_error(item->span, "a module holds only functions, structs and constants");
            return false;
        } else {
            check_item(&context, item);
        }
    }
    return true;
}

static bool is_in_folder(const char *identity, const char *folder)
{
    const char *prefix = file_identity(folder);
    return identity && prefix && strncmp(identity, prefix, strlen(prefix)) == 0 && identity[strlen(prefix)] == '/';
}

static Source *read_source(Checker *checker, const char *path, Span wanted_at)
{
    Source *source = source_read(path);
    if (source)
        PUSH(checker->program->paths, source->path);
    else if (errno == EFBIG)
        report_error(wanted_at, "%s is too large: a source file must be under %d MiB; keep data in files of their own",
                     path, MAX_SOURCE_BYTES >> 20);
    else
        report_error(wanted_at, "cannot read %s: %s", path, strerror(errno));
    return source;
}

Module *load_module(Checker *checker, const char *path, Span wanted_at, int depth)
{
    const char *identity = file_identity(path);
    for (int i = 0; depth > 0 && i < checker->modules.count; i++)
        if (checker->modules.items[i]->identity == identity)
            return checker->modules.items[i];
    Source *source = read_source(checker, path, wanted_at);
    if (!source)
        return NULL;
    source->is_library = depth > 0 && (!checker->prelude || is_in_folder(identity, checker->options->library_folder));
    if (depth == 0)
        checker->program->source = source;

    Module *module = NEW(Module);
    *module = (Module){.source = source, .identity = identity};
    module->dialect = ends_with(path, ".diderot") || ends_with(path, ".ddro") ? DIALECT_1 : DIALECT_VIZ;
    PUSH(checker->modules, module);
    const Syntax *file = parse_file(source, &module->dialect);
    module->has_failed = !file || !check_items(checker, module, file->items, depth);
    module->is_finished = true;
    return module;
}

/* The prelude is one module in several files. */
void load_prelude(Checker *checker)
{
    static const char *const parts[] = {"primitives",   "blocks",        "meshes/tasks",    "meshes/lists",
                                        "meshes/cells", "meshes/shapes", "meshes/assembly", "meshes/locator"};
    const char *folder = checker->options->library_folder;
    Module *prelude = checker->prelude = load_module(checker, arena_format("%s/prelude.viz", folder), (Span){0}, 1);
    for (int i = 0; prelude && i < COUNT_OF(parts); i++) {
        Source *source = read_source(checker, arena_format("%s/%s.viz", folder, parts[i]), (Span){0});
        if (!source)
            return;
        source->is_library = true;
        const Syntax *file = parse_file(source, &prelude->dialect);
        if (file)
            check_items(checker, prelude, file->items, 1);
    }
}
