#include "driver/view.h"
#include "driver/cache.h"
#include <stdio.h>
#include <unistd.h>

static const char exported_table[] =
    "\n__attribute__((visibility(\"default\"))) const VizProgram *const viz_viewed_program = &viz_program;\n";

bool start_viewer(const char *root, const Options *options)
{
    const char *path = arena_format("%s/libexec/vizc-view", root), *source = options->compile.frontend.path;
    if (access(path, F_OK) != 0)
        return complain("this vizc was built without the viewer; install libcivetweb-dev and libcjson-dev, and build "
                        "vizc again");
    if (access(source, R_OK) != 0)
        return complain_of_errno("read", source);
    Words words = {0};
    PUSH(words, path);
    PUSH(words, root);
    PUSH(words, arena_format("%d", options->port));
    PUSH(words, arena_format("%d", options->compiler_words.count));
    for (int i = 0; i < options->compiler_words.count; i++)
        PUSH(words, options->compiler_words.items[i]);
    for (char **word = options->program_arguments + 1; *word; word++)
        PUSH(words, *word);
    PUSH(words, NULL);
    execv(path, (char *const *)words.items);
    return complain_of_errno("run", path);
}

bool build_for_viewer(const char *root, Options *options)
{
    Words *sources = options->compile.sources = NEW(Words);
    Module *module = compile_module(&options->compile);
    if (!module)
        return false;
    const char *text = module_to_c(module, &options->compile, exported_table);
    const char *path = cached_product(root, options, PRODUCT_SHARED, text);
    if (!path)
        return false;
    puts(path);
    for (int i = 0; i < sources->count; i++)
        puts(sources->items[i]);
    return true;
}
