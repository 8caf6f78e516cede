/* STL files: triangles, each with a normal and with corners of its own, in text or in little-endian floats. */
#include "io/ears.h"
#include "io/explicit.h"
#include "io/frames.h"
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { TITLE_BYTES = 80, HEADER_BYTES = 84, NORMAL_BYTES = 12, TRIANGLE_BYTES = 50, FREE_SLOT = -1 };

/* Welding. */

static inline uint32_t hash_position(const uint32_t *words, size_t count)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++)
        hash = ((hash ^ hash >> 29) + words[i]) * 0x9E3779B97F4A7C15U;
    return (uint32_t)(hash >> 32);
}

/* Moves the distinct corners to the front, in the order of their first use, and returns how many they are. A constant
 * `bytes` makes the copies and comparisons inline. */
static inline __attribute__((always_inline)) int32_t weld_sized(char *corners, int32_t count, size_t bytes,
                                                                int32_t *slots, uint64_t slot_count, int32_t *ids)
{
    enum { AHEAD = 16 };
    int32_t distinct = 0;
    for (int32_t i = -AHEAD; i < count; i++) {
        uint32_t words[6];
        if (i < count - AHEAD) {
            memcpy(words, corners + (size_t)(i + AHEAD) * bytes, bytes);
            ids[i + AHEAD] = (int32_t)(hash_position(words, bytes / sizeof *words) * slot_count >> 32);
            __builtin_prefetch(&slots[(uint32_t)ids[i + AHEAD]]);
        }
        if (i < 0)
            continue;
        memcpy(words, corners + (size_t)i * bytes, bytes);
        uint64_t slot = (uint32_t)ids[i];
        while (slots[slot] != FREE_SLOT && memcmp(corners + (size_t)slots[slot] * bytes, words, bytes) != 0)
            slot = slot + 1 < slot_count ? slot + 1 : 0;
        if (slots[slot] == FREE_SLOT) {
            memcpy(corners + (size_t)distinct * bytes, words, bytes);
            slots[slot] = distinct++;
        }
        ids[i] = slots[slot];
    }
    return distinct;
}

/* -0 becomes 0, so that equal corners have equal bytes. */
static void unsign_zeros(VizArray *corners)
{
    for (int64_t i = 0; corners->type == VIZ_FLOAT && i < 3 * corners->length; i++)
        ((float *)corners->data)[i] += 0;
    for (int64_t i = 0; corners->type == VIZ_DOUBLE && i < 3 * corners->length; i++)
        ((double *)corners->data)[i] += 0;
}

static void drop_collapsed_triangles(VizArray *ids)
{
    int32_t *to = viz_int32s(ids);
    for (const int32_t *from = to; from < viz_int32s(ids) + ids->length; from += 3)
        if (from[0] != from[1] && from[1] != from[2] && from[2] != from[0])
            to = (int32_t *)memmove(to, from, 3 * sizeof *to) + 3;
    ids->length = to - viz_int32s(ids);
}

static VizMesh *weld(VizWorld *world, VizArray *corners)
{
    if (corners->length > INT32_MAX) {
        viz_fail(world, "a mesh must have under 2^31 ids in its cells");
        return NULL;
    }
    int32_t count = (int32_t)corners->length;
    VizArray *slots = viz_array_new(world, VIZ_INT32, 1, corners->length + corners->length / 4 + 1);
    VizArray *ids = slots ? viz_array_new(world, VIZ_INT32, 1, count) : NULL, *coords = NULL;
    if (ids) {
        memset(slots->data, FREE_SLOT, (size_t)slots->length * sizeof(int32_t));
        unsign_zeros(corners);
        corners->length =
            corners->type == VIZ_FLOAT
                ? weld_sized(corners->data, count, 3 * sizeof(float), slots->data, slots->length, ids->data)
                : weld_sized(corners->data, count, 3 * sizeof(double), slots->data, slots->length, ids->data);
        drop_collapsed_triangles(ids);
        coords = viz_array_copy(world, corners, corners->length);
    }
    VizMesh *mesh = coords ? viz_mesh_of_shape(world, coords, VIZ_TRIANGLE, ids) : NULL;
    viz_array_release(slots);
    viz_array_release(ids);
    viz_array_release(coords);
    return mesh;
}

/* Reading. */

/* What a binary file that starts so would measure. */
static int64_t binary_length(const char *bytes, int64_t length)
{
    uint32_t count = 0;
    if (length >= HEADER_BYTES)
        viz_copy_in_order(&count, bytes + TITLE_BYTES, VIZ_UINT32, 1, false);
    return HEADER_BYTES + (int64_t)count * TRIANGLE_BYTES;
}

/* A binary file may start with "solid" too. If it is cut short, the zeros of its count still tell it from text. */
static bool is_text(const VizFileStart *start)
{
    VizScanner text = viz_first_text(start);
    return binary_length(start->bytes, start->length) != start->length && viz_accept_word(&text, "solid") &&
           !memchr(start->bytes, '\0', start->count < HEADER_BYTES ? start->count : HEADER_BYTES);
}

/* Writers and transfers fill a last block with zeros or Ctrl-Z. */
static void drop_padding(VizScanner *file)
{
    while (file->end > file->start && (file->end[-1] == '\0' || file->end[-1] == '\x1A' || viz_is_blank(file->end[-1])))
        file->end--;
}

static VizArray *read_binary(VizScanner *file)
{
    int64_t length = file->end - file->start, needed = binary_length(file->start, length);
    int64_t count = (needed - HEADER_BYTES) / TRIANGLE_BYTES;
    drop_padding(file);
    if (length < needed || file->end - file->start >= needed + TRIANGLE_BYTES) {
        viz_fail(file->world, "it has %" PRId64 " bytes, but a binary STL file of %" PRId64 " triangles has %" PRId64,
                 length, count, needed);
        return NULL;
    }
    VizArray *corners = viz_declared_array(file->world, (VizLayout){VIZ_FLOAT, 3, 3 * count}, INFINITY);
    for (int64_t i = 0; corners && i < count; i++)
        viz_copy_in_order((float *)corners->data + 9 * i,
                          file->start + HEADER_BYTES + i * TRIANGLE_BYTES + NORMAL_BYTES, VIZ_FLOAT, 9, false);
    return corners;
}

/* The normal is passed over, since writers spell a bad one in many ways. */
static bool read_facet(VizScanner *file, VizArray *corners)
{
    for (int words = 0; !viz_accept_word(file, "outer"); words++)
        if (!viz_scan_word(file).length || words == 4)
            return viz_expect_word(file, "outer");
    if (!viz_expect_word(file, "loop") || !viz_array_resize(corners, corners->length + 3))
        return false;
    for (int64_t i = corners->length - 3; i < corners->length; i++)
        if (!viz_expect_word(file, "vertex") ||
            !viz_scan_numbers(file, (char *)viz_element_at(corners, i), corners->type, 3))
            return false;
    return viz_expect_word(file, "endloop") && viz_expect_word(file, "endfacet");
}

static bool read_solid(VizScanner *file, VizArray *corners)
{
    if (!viz_expect_word(file, "solid"))
        return false;
    viz_scan_line(file);
    for (VizWord word; !viz_word_is(word = viz_scan_word(file), "endsolid");) {
        if (viz_word_is(word, "color"))
            viz_scan_line(file);
        else if (!viz_word_is(word, "facet"))
            return viz_fail_word(file, word, "facet or endsolid");
        else if (!read_facet(file, corners))
            return false;
    }
    viz_scan_line(file);
    return true;
}

static VizArray *read_text(VizScanner *file)
{
    VizArray *corners = viz_array_empty(file->world, file->world->program->real_type, 3);
    viz_skip_byte_order_mark(file);
    drop_padding(file);
    while (corners && viz_skip_blanks(file))
        if (!read_solid(file, corners)) {
            viz_array_release(corners);
            return NULL;
        }
    return corners;
}

static VizMesh *read_stl(VizScanner *file)
{
    VizFileStart whole = viz_whole_file(file);
    VizArray *corners = is_text(&whole) ? read_text(file) : read_binary(file);
    VizMesh *mesh = corners ? weld(file->world, corners) : NULL;
    if (mesh)
        mesh->orientation.frame =
            viz_frame_in_comment((VizWord){file->start, whole.count < TITLE_BYTES ? whole.count : TITLE_BYTES});
    viz_array_release(corners);
    return mesh;
}

static bool recognises(const VizFileStart *start)
{
    return start->wants_mesh && (binary_length(start->bytes, start->length) == start->length || is_text(start));
}

/* Writing. */

static void put_triangle(void *context, const double *a, const double *b, const double *c)
{
    VizSink *sink = context;
    double normal[3];
    viz_triangle_normal(a, b, c, normal);
    double length = sqrt(normal[0] * normal[0] + normal[1] * normal[1] + normal[2] * normal[2]);
    double scale = length > 0 ? 1 / length : 0;
    float numbers[4][3];
    for (int axis = 0; axis < 3; axis++) {
        numbers[0][axis] = (float)(normal[axis] * scale);
        numbers[1][axis] = (float)a[axis];
        numbers[2][axis] = (float)b[axis];
        numbers[3][axis] = (float)c[axis];
    }
    if (!viz_writes_text(sink)) {
        char *to = viz_sink_room(sink, TRIANGLE_BYTES);
        viz_copy_in_order(to, numbers, VIZ_FLOAT, 12, false);
        memset(to + sizeof numbers, 0, TRIANGLE_BYTES - sizeof numbers);
        return;
    }
    static const char *const leads[] = {"facet normal ", "\n outer loop\n  vertex ", "\n  vertex ", "\n  vertex "};
    for (int i = 0; i < 4; i++) {
        viz_put(sink, leads[i]);
        viz_put_decimals(sink, numbers[i], VIZ_FLOAT, 3);
    }
    viz_put(sink, "\n endloop\nendfacet\n");
}

static void put_header(VizSink *sink, const VizMesh *mesh, int64_t count)
{
    if (viz_writes_text(sink)) {
        viz_put_format(sink, "solid %s\n", viz_mesh_title(mesh).text);
        return;
    }
    viz_put_format(sink, "%-*s", TITLE_BYTES, viz_mesh_title(mesh).text);
    viz_put_binary(sink, &(uint32_t){(uint32_t)count}, VIZ_UINT32, 1, false);
}

static void put_cell(VizSink *sink, const VizArray *coords, VizMeshCell cell, VizCorner *corners)
{
    for (int32_t i = 0; i < cell.size; i++)
        for (int64_t axis = 0, first = 3 * (int64_t)cell.ids[i]; axis < 3; axis++)
            corners[i].position[axis] = coords->type == VIZ_FLOAT ? ((const float *)coords->data)[first + axis]
                                                                  : ((const double *)coords->data)[first + axis];
    if (cell.size == 3)
        put_triangle(sink, corners[0].position, corners[1].position, corners[2].position);
    else
        viz_clip_ears(corners, cell.size, put_triangle, sink);
}

static bool write_stl(VizSink *sink, const VizMesh *mesh)
{
    bool fits = viz_check_dimensions(sink->world, mesh, 1U << 2, ".stl");
    VizArray *coords = fits ? viz_explicit_coords(sink->world, mesh) : NULL;
    if (!coords)
        return false;
    int64_t count = 0;
    int32_t largest = 1, room[8];
    for (int32_t cell = 0; cell < mesh->cell_count; cell++) {
        int32_t size = viz_mesh_cell(mesh, cell, room).size;
        count += size > 2 ? size - 2 : 0;
        largest = size > largest ? size : largest;
    }
    VizCorner *corners = malloc(sizeof *corners * (size_t)largest);
    if (!corners) {
        viz_array_release(coords);
        return viz_fail_memory(sink->world);
    }
    put_header(sink, mesh, count);
    for (int32_t cell = 0; cell < mesh->cell_count; cell++)
        put_cell(sink, coords, viz_mesh_cell(mesh, cell, room), corners);
    viz_put(sink, viz_writes_text(sink) ? "endsolid\n" : "");
    free(corners);
    viz_array_release(coords);
    return true;
}

const VizFormat viz_stl_format = {
    .extension = ".stl",
    .recognises = recognises,
    .read_mesh = read_stl,
    .write_mesh = write_stl,
};
