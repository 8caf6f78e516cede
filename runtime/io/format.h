/* What a file format provides. Adding one takes a file of its own and a row in the table of format.c. */
#pragma once
#include "data/mesh.h"
#include "io/input.h"
#include "io/scanner.h"
#include "io/sink.h"
#include <stdio.h>

/* The first bytes of a file, which a zero follows. */
typedef struct {
    const char *bytes;
    size_t count;
    int64_t length;  /* of the whole file */
    bool wants_mesh; /* or else a table could be mistaken for a format whose mark is an ordinary word */
} VizFileStart;

static inline VizFileStart viz_whole_file(const VizScanner *mesh_file)
{
    return (VizFileStart){mesh_file->start, (size_t)(mesh_file->end - mesh_file->start),
                          mesh_file->end - mesh_file->start, true};
}

/* Those bytes, past a byte order mark and blanks. */
VizScanner viz_first_text(const VizFileStart *start);

/* What the program declared. A sequence has one axis. For a mesh, an image of any dimension and components will do. */
typedef struct {
    bool is_sequence, is_mesh;
    int dimension, components;
} VizWanted;

typedef enum {
    VIZ_AXIS_ANY,
    VIZ_AXIS_LIKELY_COMPONENTS, /* its kind is not a spatial one */
    VIZ_AXIS_COMPONENTS         /* it has no direction in the file's space */
} VizAxisRole;

/* How a file would hold a symmetric matrix. */
typedef enum {
    VIZ_UNKNOWN_PACKING,
    VIZ_UPPER_TRIANGLE,  /* xx xy xz yy yz zz */
    VIZ_UPPER_OR_MASKED, /* those, perhaps after a mask */
    VIZ_LOWER_TRIANGLE   /* xx xy yy xz yz zz */
} VizMatrixPacking;

/* A file's numbers, as they are stored. */
typedef struct {
    int axis_count;
    int64_t sizes[VIZ_MAX_AXES + 1];
    VizAxisRole roles[VIZ_MAX_AXES + 1];
    int component_axis; /* or -1; viz_match_axes sets it */

    VizArray *numbers; /* of width 1 */
    bool are_scaled;   /* they are reals that the reader made from ones of `unscaled_type` */
    VizSampleType unscaled_type;
    VizOrientation orientation; /* of the other axes; it starts as the unit one */
    bool holds_directions;      /* a sample is a vector or a tensor in space, and not, say, a colour */
    double sample_frame[3][3];  /* takes such a vector to world space; it starts as the identity */
    VizMatrixPacking packing;

    VizMesh *mesh; /* in place of all those, if a mesh is wanted and the file holds one */
} VizContents;

/* Whether so many components expand to a 3x3 matrix. */
bool viz_is_packed_matrix(const VizContents *contents, int64_t components);
/* Picks the component axis. False, with a message that gives both shapes, if the axes are not what is wanted. */
bool viz_match_axes(VizWorld *world, VizContents *contents, const VizWanted *wanted);

/* An array, or a mesh, that is to be written. */
typedef struct {
    const void *data;
    VizSampleType type;
    int width, rank; /* an element's numbers; its rank and shape are as in a VizPort */
    const int *shape;
    int axis_count;
    const int64_t *sizes;
    bool is_grid;                      /* the axes are those of space, and not of a list */
    const VizOrientation *orientation; /* or NULL */
    const VizPort *table;              /* or NULL. A table has no `data`, but an array for each member. */
    const VizScalar *members;
    bool is_mesh; /* it then has nothing else but `mesh` */
    const VizMesh *mesh;
    VizArray *parts; /* in place of `data`, a partial array; or NULL */
    int64_t *offset; /* where viz_write_samples then says that it has left room for them */
} VizRaster;

/* How many elements it has. */
int64_t viz_raster_count(const VizRaster *raster);
size_t viz_raster_bytes(const VizRaster *raster);
/* As they lie in memory. */
void viz_write_samples(FILE *stream, const VizRaster *raster);
/* False for NULL, which follows a message. */
bool viz_write_and_release(FILE *stream, VizArray *bytes);

enum { VIZ_MOST_OTHER_EXTENSIONS = 4 };

/* A function that returns false has left a message, which does not name the file. All run in the C locale. */
typedef struct {
    const char *extension, *other_extensions[VIZ_MOST_OTHER_EXTENSIONS];
    /* NULL if its bytes do not mark the format. If it then has a reader of arrays, its extension does. */
    bool (*recognises)(const VizFileStart *start);

    /* A format of arrays has these. A reader calls viz_match_axes before it reads much. */
    bool (*read)(VizWorld *world, const VizInputFile *file, const VizWanted *wanted, VizContents *contents);
    /* Says whether it can hold a raster, from its width and its axes' number and kind. NULL if it holds any. */
    bool (*accepts)(VizWorld *world, const VizRaster *raster);
    bool holds_empty, holds_tables;
    bool has_plain_axes;  /* a file need not say which are of space, of a list, or of components */
    bool writes_in_parts; /* `write` takes a raster's `parts`, unless it compresses or turns them */
    bool takes_zlib;      /* it compresses under that encoding */
    VizFrame frame;       /* If it has a fixed one, `write` gets a raster with an orientation in it. */
    /* It may leave errors in the stream for the caller to find. */
    bool (*write)(VizWorld *world, FILE *stream, const VizRaster *raster);

    /* A format of meshes has these, which serve for images too. */
    VizMesh *(*read_mesh)(VizScanner *file);
    bool (*write_mesh)(VizSink *sink, const VizMesh *mesh);
} VizFormat;

extern const VizFormat viz_nrrd_format, viz_png_format, viz_csv_format, viz_tsv_format, viz_txt_format;
extern const VizFormat viz_nii_format, viz_nii_gz_format, viz_hdr_format, viz_img_format, viz_img_gz_format,
    viz_mha_format, viz_tiff_format, viz_npy_format;
extern const VizFormat viz_vtk_format, viz_vtu_format, viz_vtp_format, viz_vts_format, viz_vtr_format, viz_vti_format,
    viz_vtk_index_format, viz_ply_format, viz_stl_format, viz_obj_format;

/* In any letter case. */
bool viz_has_extension(const char *path, const char *extension);
/* NULL if no format reads a file that starts as this one does. */
const VizFormat *viz_format_of_file(const VizInputFile *file, bool wants_mesh);
/* NULL if no format has the extension. */
const VizFormat *viz_format_of_name(const char *path);
/* An unknown extension gives CSV for a table, .vtu for a mesh, and otherwise NRRD. */
const VizFormat *viz_format_to_write(const char *path, const VizRaster *raster);
/* Whether there is nothing to write, in a format that cannot say so. */
bool viz_is_too_empty(const char *path, const VizRaster *raster);
