/* The libFuzzer target for data files, which scripts/fuzz-runtime runs. VIZ_FUZZ chooses images, tables or meshes.
 * What is read is also written in some format, and that must read again. */
#include "info/info.h"
#include "io/load.h"
#include "io/save.h"
#include <stdlib.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* A few bytes can describe a uniform mesh, or compress an image, that takes long to write out. */
enum { MOST_WRITTEN_POINTS = 10000 };

/* With this name, it is also the header of any fuzzed.img. */
static const char given_path[] = "fuzzed.hdr";
static const VizOrigin given = {.path = given_path};

/* The file that it wrote, which has no path if the format cannot hold the raster. */
static VizOrigin write_in_some_form(VizWorld *world, const VizRaster *raster, const char *const *names, size_t count,
                                    size_t choice)
{
    world->encoding = (VizEncoding)(choice / count % (VIZ_LZMA + 1));
    const char *path = names[choice % count];
    return (VizOrigin){.path = viz_save(world, path, raster, &(VizTemporary){""}) ? path : NULL};
}

static void require(VizWorld *world, bool condition)
{
    if (!condition) {
        fprintf(stderr, "%s\n", viz_world_error(world));
        abort();
    }
}

static void fuzz_mesh(VizWorld *world, const VizInputFile *file)
{
    static const char *const names[] = {"again.vtu", "again.vtp", "again.vts", "again.vtr", "again.vti",
                                        "again.vtk", "again.ply", "again.stl", "again.obj"};
    const VizFormat *format = viz_format_of_file(file, true);
    VizMesh *mesh =
        format && (format->read_mesh || format == &viz_vtk_index_format) ? viz_load_mesh(world, given) : NULL;
    if (mesh && mesh->kind == VIZ_UNIFORM)
        viz_image_release(viz_load_image(world, given, 1 + (int)(file->length % 3), 1));
    if (mesh && mesh->point_count <= MOST_WRITTEN_POINTS) {
        describe_mesh(mesh);
        VizOrigin written = write_in_some_form(world, &(VizRaster){.is_mesh = true, .mesh = mesh}, names, COUNT(names),
                                               (size_t)file->length);
        VizMesh *again = written.path ? viz_load_mesh(world, written) : NULL;
        require(world, again || !written.path);
        viz_mesh_release(again);
    }
    viz_mesh_release(mesh);
}

static void write_image_and_read_again(VizWorld *world, const VizImage *image, size_t choice)
{
    static const char *const names[] = {"again.nrrd", "again.nii", "again.nii.gz",
                                        "again.mha",  "again.tif", "again.npy"};
    const VizArray *samples = image->samples;
    int64_t sizes[3] = {image->window.size[0], image->window.size[1], image->window.size[2]};
    VizRaster raster = {samples->data,
                        samples->type,
                        samples->width,
                        -1,
                        NULL,
                        image->window.dimension,
                        sizes,
                        .is_grid = true,
                        .orientation = &image->orientation};
    VizOrigin written = write_in_some_form(world, &raster, names, COUNT(names), choice);
    VizImage *again = written.path ? viz_load_image(world, written, raster.axis_count, raster.width) : NULL;
    /* Rounding may make axes that were nearly dependent wholly so. */
    require(world, again || !written.path || strstr(viz_world_error(world), "singular"));
    viz_image_release(again);
}

static void fuzz_image(VizWorld *world, const VizInputFile *file)
{
    const VizFormat *format = viz_format_of_file(file, true);
    VizContents contents;
    if (!format || format->read_mesh || !viz_read_contents(world, file, &(VizWanted){.is_mesh = true}, &contents))
        return;
    bool is_small = contents.numbers->length <= MOST_WRITTEN_POINTS;
    if (is_small)
        describe_image(&contents, true);
    viz_array_release(contents.numbers);
    if (!is_small)
        return;
    int axis = contents.component_axis, components = axis < 0 ? 1 : (int)contents.sizes[axis];
    VizImage *image = viz_load_image(world, given, contents.axis_count - (axis >= 0), components);
    if (image)
        write_image_and_read_again(world, image, (size_t)file->length);
    viz_image_release(image);
    viz_image_release(viz_load_image(world, given, 1 + (int)(file->length % 3), (int[]){1, 3, 9, 2}[file->length % 4]));
    viz_array_release(viz_load_sequence(world, given, VIZ_INT32, 1 + (int)(file->length % 3)));
}

static void fuzz_table(VizWorld *world, const VizInputFile *file)
{
    static const VizPort members[] = {{.scalar = VIZ_REAL, .stored = VIZ_FLOAT, .width = 2},
                                      {.scalar = VIZ_STRING, .stored = VIZ_INT32, .width = 1}};
    static const VizTableColumn columns[] = {{"x", 0, 0}, {"y", 0, 1}, {"name", 1, 0}};
    static const VizPort table = {
        .kind = VIZ_TABLE, .width = 3, .member_count = 2, .members = members, .columns = columns};
    if (viz_format_of_file(file, false) != &viz_txt_format)
        return;
    describe_table(world, file);
    viz_array_release(viz_load_sequence(world, given, VIZ_FLOAT, 1 + (int)(file->length % 3)));
    viz_image_release(viz_load_image(world, given, 2, 1));

    VizScalar arrays[2], again[2];
    if (!viz_load(world, given, &table, arrays))
        return;
    VizRaster raster = {
        .width = 3, .axis_count = 1, .sizes = &arrays[0].array->length, .table = &table, .members = arrays};
    VizOrigin written =
        write_in_some_form(world, &raster, (const char *[]){"again.csv", "again.tsv"}, 2, (size_t)file->length);
    require(world, written.path && viz_load(world, written, &table, again) &&
                       again[0].array->length == arrays[0].array->length);
    for (int member = 0; member < 2; member++) {
        viz_array_release(arrays[member].array);
        viz_array_release(again[member].array);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count) /* NOLINT(readability-identifier-naming) */
{
    static const VizProgram program = {.name = "fuzz", .real_type = VIZ_FLOAT};
    VizWorld *world = viz_world_new(&program);
    world->frame = VIZ_FRAME_LPS;
    world->thread_count = 1;
    FILE *stream = fopen(given_path, "wbe");
    VizInputFile file;
    require(world, stream && fwrite(bytes, 1, count, stream) == count && fclose(stream) == 0 &&
                       viz_open_input(world, given_path, &file));

    const char *kind = getenv("VIZ_FUZZ");
    (!kind || strcmp(kind, "images") == 0 ? fuzz_image
     : strcmp(kind, "tables") == 0        ? fuzz_table
                                          : fuzz_mesh)(world, &file);
    fclose(file.stream);
    unlink(given_path);
    /* Freeing the world would hide an array that was never released. */
    require(world, !world->handles);
    viz_world_free(world);
    return 0;
}
