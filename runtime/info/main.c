#include "info/info.h"
#include "io/csv.h"
#include "io/load.h"
#include <stdlib.h>

static const char usage[] = "Usage: vizc info FILE...\n"
                            "Prints what each image, mesh or table holds, and the declaration that reads it.\n";

static bool describe_contents(VizContents *contents, const VizFormat *format)
{
    if (contents->mesh)
        describe_mesh(contents->mesh);
    else
        describe_image(contents, format->has_plain_axes);
    viz_mesh_release(contents->mesh);
    viz_array_release(contents->numbers);
    return true;
}

/* Text that no format claims is bare numbers, or else a table. */
static bool describe(VizWorld *world, const VizInputFile *file)
{
    const VizFormat *format = viz_format_of_file(file, true);
    bool is_text = viz_format_of_file(file, false) == &viz_txt_format;
    if (viz_is_csv(file) && (is_text || !format))
        return describe_table(world, file);
    VizWanted anything = {.is_mesh = true};
    VizContents contents;
    if (format || !is_text)
        return viz_read_contents(world, file, &anything, &contents) && describe_contents(&contents, format);
    contents = viz_no_contents();
    if (viz_txt_format.read(world, file, &anything, &contents))
        return describe_contents(&contents, &viz_txt_format);
    viz_array_release(contents.numbers);
    return describe_table(world, file);
}

static bool describe_path(const char *path)
{
    static const VizProgram program = {.name = "vizc", .real_type = VIZ_DOUBLE};
    VizWorld *world = viz_world_new(&program);
    VizInputFile file;
    bool ok = world && viz_open_input(world, path, &file);
    if (ok) {
        ok = describe(world, &file);
        fclose(file.stream);
    }
    fflush(stdout);
    if (!ok)
        fprintf(stderr, "vizc: error: cannot read %s: %s\n", path, world ? viz_world_error(world) : "out of memory");
    if (world)
        viz_world_free(world);
    return ok;
}

int main(int argc, char **argv)
{
    bool wants_help = argc == 2 && (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0);
    if (argc < 2 || wants_help) {
        fputs(usage, wants_help ? stdout : stderr);
        return wants_help ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    bool ok = true;
    for (int i = 1; i < argc; i++) {
        if (argc > 2)
            printf("%s%s\n", i > 1 ? "\n" : "", argv[i]);
        ok &= describe_path(argv[i]);
    }
    if (ferror(stdout))
        fputs("vizc: error: cannot write to standard output\n", stderr);
    return ok && !ferror(stdout) ? EXIT_SUCCESS : EXIT_FAILURE;
}
