#include "viewer/shelf.h"
#include "api/settings.h"
#include "data/mesh_parts.h"
#include "io/load.h"
#include "viewer/texts.h"
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Globals that read more files than this are going through a series, which may not fit in memory. */
enum { MOST_ENTRIES = 32 };

/* A file as it was when it was read. */
typedef struct Stamp {
    struct Stamp *next;
    struct stat status;
    char path[];
} Stamp;

typedef struct ShelfEntry {
    struct ShelfEntry *next;
    char *path, *form;
    Stamp *stamps; /* of that file, and of those that it names */
    VizPortKind kind;
    VizFrame frame; /* the world's, once it was read */
    bool is_input, is_used;
    int handle_count;
    VizScalar handles[];
} Entry;

static void add_stamp(void *data, const char *path)
{
    Entry *entry = data;
    Stamp *stamp = allocated(calloc(1, sizeof *stamp + strlen(path) + 1));
    memcpy(stamp->path, path, strlen(path) + 1);
    stat(path, &stamp->status);
    stamp->next = entry->stamps;
    entry->stamps = stamp;
}

static bool has_changed(const Entry *entry)
{
    struct stat now;
    for (const Stamp *stamp = entry->stamps; stamp; stamp = stamp->next)
        if (stat(stamp->path, &now) == 0 && S_ISREG(now.st_mode) &&
            (now.st_ino != stamp->status.st_ino || now.st_size != stamp->status.st_size ||
             now.st_mtime != stamp->status.st_mtime || now.st_mtim.tv_nsec != stamp->status.st_mtim.tv_nsec))
            return true;
    return false;
}

static void free_entry(Entry *entry)
{
    for (int i = 0; i < entry->handle_count; i++)
        viz_replace_handle(&(VizPort){.kind = entry->kind}, &entry->handles[i], (VizScalar){0});
    for (Stamp *stamp; (stamp = entry->stamps); free(stamp))
        entry->stamps = stamp->next;
    free(entry->path);
    free(entry->form);
    free(entry);
}

static void free_entries(Shelf *shelf, bool (*is_unwanted)(const Entry *))
{
    for (Entry **link = &shelf->entries, *entry; (entry = *link);) {
        if (!is_unwanted(entry)) {
            link = &entry->next;
            continue;
        }
        *link = entry->next;
        free_entry(entry);
    }
    viz_pool_drain(&shelf->world->pool);
}

/* All that decides what a file is read as. */
static char *form_of(const VizWorld *world, const VizPort *port)
{
    VizText form = formatted("%d %s", (int)world->frame, port->type_name);
    for (int i = 0; port->kind == VIZ_TABLE && i < port->width; i++) {
        const VizTableColumn *column = &port->columns[i];
        VizText part = formatted(", %s %s", column->name, port->members[column->member].type_name);
        append(&form, part.bytes, part.length);
        viz_text_free(&part);
    }
    return terminated(&form);
}

static Entry *read_entry(Shelf *shelf, VizWorld *world, const char *path, const VizPort *port, const char *form)
{
    int count = port->kind == VIZ_TABLE ? port->member_count : 1;
    Entry *entry = allocated(calloc(1, sizeof *entry + sizeof(VizScalar) * (size_t)count));
    add_stamp(entry, path);
    shelf->world->frame = world->frame;
    viz_world_set_threads(shelf->world, world->thread_count);
    if (!viz_load(shelf->world, (VizOrigin){.path = path, .watcher = {add_stamp, entry}}, port, entry->handles)) {
        free_entry(entry);
        viz_fail(world, "%s", viz_world_error(shelf->world));
        return NULL;
    }
    entry->path = allocated(strdup(path));
    entry->form = allocated(strdup(form));
    entry->kind = port->kind;
    entry->frame = shelf->world->frame;
    entry->handle_count = count;
    entry->next = shelf->entries;
    return shelf->entries = entry;
}

/* Borrowing. Each gives NULL for NULL, and otherwise only after a message. */

static VizArray *borrowed_array(VizWorld *world, const VizArray *array)
{
    if (!array)
        return NULL;
    VizBuffer memory = {array->handle.buffer.start, array->handle.buffer.readable, .kind = VIZ_BUFFER_BORROWED};
    return viz_array_adopt(world, array->type, array->width, array->length, array->data, memory);
}

/* Each world numbers strings in its own way. */
static VizArray *borrowed_strings(VizWorld *world, const VizArray *array)
{
    VizArray *copy = viz_array_new(world, array->type, array->width, array->length);
    for (int64_t i = 0; copy && i < array->length * array->width; i++) {
        const char *text = viz_string(array->handle.world, ((const int32_t *)array->data)[i]);
        if ((((int32_t *)copy->data)[i] = viz_intern(world, allocated((char *)text))) < 0)
            return NULL;
    }
    return copy;
}

static VizImage *borrowed_image(VizWorld *world, const VizImage *image)
{
    VizArray *samples = borrowed_array(world, image->samples);
    const int32_t *size = image->window.size;
    VizImage *copy = samples ? viz_image_new(world, samples, image->window.dimension,
                                             (int64_t[]){size[0], size[1], size[2]}, &image->orientation)
                             : NULL;
    viz_array_release(samples);
    return copy;
}

static VizMesh *borrowed_cells(VizWorld *world, const VizMesh *mesh)
{
    const VizArray *own[] = {mesh->axes[0], mesh->axes[1], mesh->axes[2], mesh->coords,
                             mesh->shapes,  mesh->offsets, mesh->ids};
    enum { COORDS = 3, SHAPES, OFFSETS, IDS, PART_COUNT };
    VizArray *parts[PART_COUNT];
    bool ok = true;
    for (int i = 0; i < PART_COUNT; i++) {
        parts[i] = borrowed_array(world, own[i]);
        ok &= parts[i] || !own[i];
    }
    int64_t sizes[] = {mesh->sizes[0], mesh->sizes[1], mesh->sizes[2]};
    VizMesh *copy = !ok                             ? NULL
                    : mesh->kind == VIZ_UNIFORM     ? viz_mesh_uniform(world, sizes, &mesh->orientation)
                    : mesh->kind == VIZ_RECTILINEAR ? viz_mesh_rectilinear(world, parts)
                    : mesh->kind == VIZ_CURVILINEAR ? viz_mesh_curvilinear(world, sizes, parts[COORDS])
                                                    : viz_mesh_trusted(world, parts[COORDS], mesh->shape, parts[SHAPES],
                                                                       parts[OFFSETS], parts[IDS]);
    for (int i = 0; i < PART_COUNT; i++)
        viz_array_release(parts[i]);
    if (copy)
        copy->orientation = mesh->orientation;
    return copy;
}

static VizMesh *borrowed_mesh(VizWorld *world, const VizMesh *mesh)
{
    VizMesh *copy = borrowed_cells(world, mesh);
    for (int i = 0; copy && i < mesh->field_count; i++) {
        const VizMeshField *field = &mesh->fields[i];
        VizArray *values = borrowed_array(world, field->values);
        copy = viz_mesh_if(copy, values && viz_mesh_set_field(copy, field->association, field->name, values));
        viz_array_release(values);
    }
    return copy;
}

/* What a failure leaves behind goes when the world is reset. */
static bool borrow(VizWorld *world, const Entry *entry, const VizPort *port, VizScalar *handles)
{
    for (int i = 0; i < entry->handle_count; i++) {
        const VizPort *part = port->kind == VIZ_TABLE ? &port->members[i] : port;
        VizScalar own = entry->handles[i];
        if (part->kind == VIZ_IMAGE)
            handles[i].image = borrowed_image(world, own.image);
        else if (part->kind == VIZ_MESH)
            handles[i].mesh = borrowed_mesh(world, own.mesh);
        else
            handles[i].array = (part->scalar == VIZ_STRING ? borrowed_strings : borrowed_array)(world, own.array);
        if (viz_is_null_handle(part, handles[i]))
            return false;
    }
    world->frame = entry->frame;
    return true;
}

static bool load(void *data, VizWorld *world, const char *path, const VizPort *port, VizScalar *handles)
{
    Shelf *shelf = data;
    char *form = form_of(world, port);
    Entry *entry = shelf->entries;
    int in_use = 0;
    for (; entry && (strcmp(entry->path, path) != 0 || strcmp(entry->form, form) != 0 || has_changed(entry));
         entry = entry->next)
        in_use += entry->is_used;
    bool keeps = entry || shelf->loads_inputs || (world->stage == VIZ_WORLD_NEW && in_use < MOST_ENTRIES);
    if (keeps && !entry)
        entry = read_entry(shelf, world, path, port, form);
    free(form);
    if (!keeps)
        return viz_load(world, (VizOrigin){.path = path}, port, handles);
    if (!entry)
        return false;
    entry->is_used = true;
    entry->is_input |= shelf->loads_inputs;
    return borrow(world, entry, port, handles);
}

void shelf_serve(Shelf *shelf, VizWorld *world)
{
    if (!shelf->world) {
        shelf->program = (VizProgram){.name = "shelf", .real_type = world->program->real_type};
        shelf->world = allocated(viz_world_new(&shelf->program));
    }
    free_entries(shelf, has_changed);
    for (Entry *entry = shelf->entries; entry; entry = entry->next)
        entry->is_input = false;
    world->loader = (VizLoader){load, shelf};
}

bool shelf_is_stale(const Shelf *shelf)
{
    for (const Entry *entry = shelf->entries; entry; entry = entry->next)
        if (has_changed(entry))
            return true;
    return false;
}

void shelf_begin_run(Shelf *shelf)
{
    for (Entry *entry = shelf->entries; entry; entry = entry->next)
        entry->is_used = entry->is_input;
}

static bool is_unused(const Entry *entry)
{
    return !entry->is_used;
}

void shelf_trim(Shelf *shelf)
{
    free_entries(shelf, is_unused);
}

const VizImage *shelf_main_image(const Shelf *shelf)
{
    const VizImage *largest = NULL;
    for (const Entry *entry = shelf->entries; entry; entry = entry->next) {
        const VizImage *image = entry->kind == VIZ_IMAGE ? entry->handles[0].image : NULL;
        if (image && image->samples->width == 1 && (!largest || image->samples->length >= largest->samples->length))
            largest = image;
    }
    return largest;
}
