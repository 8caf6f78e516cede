/* A libFuzzer target for the mesh readers, which scripts/fuzz-mesh-files runs. What is read is also written in some
 * format, and that must read again. */
#include "io/load.h"
#include "io/save.h"
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* A few bytes can describe a uniform mesh that takes long to write out. */
enum { MOST_WRITTEN_POINTS = 10000 };

static void write_and_read_again(VizWorld *world, const VizMesh *mesh, size_t choice)
{
    static const char *const extensions[] = {"vtu", "vtp", "vts", "vtr", "vti", "vtk", "ply", "stl", "obj"};
    enum { EXTENSION_COUNT = sizeof extensions / sizeof *extensions };
    char path[64];
    snprintf(path, sizeof path, "fuzzed-%d.%s", getpid(), extensions[choice % EXTENSION_COUNT]);
    world->encoding = (VizEncoding)(choice / EXTENSION_COUNT % (VIZ_LZMA + 1));
    if (!viz_save(world, path, &(VizRaster){.is_mesh = true, .mesh = mesh}, &(VizTemporary){""}))
        return;
    VizMesh *again = viz_load_mesh(world, (VizOrigin){.path = path});
    if (!again) {
        fprintf(stderr, "%s\n", viz_world_error(world));
        abort();
    }
    viz_mesh_release(again);
    unlink(path);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count) /* NOLINT(readability-identifier-naming) */
{
    static const VizProgram program = {.name = "fuzz", .real_type = VIZ_FLOAT};
    if (count >= 4 && (memcmp(bytes, "NRRD", 4) == 0 || memcmp(bytes + 1, "PNG", 3) == 0))
        return 0;
    int file = memfd_create("fuzzed", 0);
    if (write(file, bytes, count) != (ssize_t)count)
        abort();
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);

    VizWorld *world = viz_world_new(&program);
    world->frame = VIZ_FRAME_LPS;
    VizMesh *mesh = viz_load_mesh(world, (VizOrigin){.path = path});
    if (mesh && mesh->kind == VIZ_UNIFORM)
        viz_image_release(viz_load_image(world, (VizOrigin){.path = path}, 1 + (int)(count % 3), 1));
    if (mesh && mesh->point_count <= MOST_WRITTEN_POINTS)
        write_and_read_again(world, mesh, count);
    viz_mesh_release(mesh);
    /* Freeing the world would hide an array that was never released. */
    if (world->handles)
        abort();
    viz_world_free(world);
    close(file);
    return 0;
}
