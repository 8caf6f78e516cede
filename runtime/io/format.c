#include "io/format.h"
#include <fcntl.h>
#include <string.h>
#include <strings.h>

enum { MAGIC_BYTES = 1024 };

/* Those with no magic number are last. */
static const VizFormat *const formats[] = {
    &viz_nrrd_format, &viz_png_format, &viz_npy_format,    &viz_tiff_format, &viz_vtk_format, &viz_vtk_index_format,
    &viz_vtu_format,  &viz_vtp_format, &viz_vts_format,    &viz_vtr_format,  &viz_vti_format, &viz_stl_format,
    &viz_ply_format,  &viz_nii_format, &viz_nii_gz_format, &viz_hdr_format,  &viz_img_format, &viz_img_gz_format,
    &viz_mha_format,  &viz_obj_format, &viz_csv_format,    &viz_tsv_format,  &viz_txt_format, NULL,
};

VizScanner viz_first_text(const VizFileStart *start)
{
    VizScanner text = viz_text_scanner(NULL, start->bytes, start->count);
    viz_skip_byte_order_mark(&text);
    viz_skip_blanks(&text);
    return text;
}

bool viz_has_extension(const char *path, const char *extension)
{
    return extension && strlen(path) >= strlen(extension) &&
           strcasecmp(path + strlen(path) - strlen(extension), extension) == 0;
}

const VizFormat *viz_format_of_name(const char *path)
{
    for (const VizFormat *const *format = formats; *format; format++)
        for (int i = -1; i < VIZ_MOST_OTHER_EXTENSIONS; i++)
            if (viz_has_extension(path, i < 0 ? (*format)->extension : (*format)->other_extensions[i]))
                return *format;
    return NULL;
}

static const VizFormat *format_of_bytes(const VizInputFile *file, bool wants_mesh)
{
    char magic[MAGIC_BYTES + 1];
    size_t count = fread(magic, 1, MAGIC_BYTES, file->stream);
    magic[count] = '\0';
    rewind(file->stream);
    VizFileStart start = {magic, count, file->length, wants_mesh};
    const VizFormat *const *format = formats;
    while (*format && !((*format)->recognises && (*format)->recognises(&start)))
        format++;
    return *format;
}

/* The name decides only where the bytes say nothing: for bare samples, which may pass for text, and for a mesh, so that
 * its reader can tell what is wrong. */
const VizFormat *viz_format_of_file(const VizInputFile *file, bool wants_mesh)
{
    const VizFormat *format = format_of_bytes(file, wants_mesh), *named = viz_format_of_name(file->path);
    if (named && named->read && !named->recognises && (!format || format == &viz_txt_format))
        return named;
    return !format && wants_mesh && named && named->read_mesh ? named : format;
}

const VizFormat *viz_format_to_write(const char *path, const VizRaster *raster)
{
    const VizFormat *usual = raster->is_mesh ? &viz_vtu_format : raster->table ? &viz_csv_format : &viz_nrrd_format;
    const VizFormat *named = viz_format_of_name(path);
    return named ? named : usual;
}

bool viz_is_too_empty(const char *path, const VizRaster *raster)
{
    const VizFormat *format = viz_format_to_write(path, raster);
    return !format->write_mesh && !format->holds_empty && viz_raster_count(raster) * raster->width == 0;
}

int64_t viz_raster_count(const VizRaster *raster)
{
    int64_t count = 1;
    for (int axis = 0; axis < raster->axis_count; axis++)
        count *= raster->sizes[axis];
    return count;
}

size_t viz_raster_bytes(const VizRaster *raster)
{
    return (size_t)(viz_raster_count(raster) * raster->width) * viz_sample_bytes(raster->type);
}

void viz_write_samples(FILE *stream, const VizRaster *raster)
{
    size_t bytes = viz_raster_bytes(raster);
    if (bytes == 0)
        return;
    /* Writing is faster where the file system has set the room aside. It need not be able to. */
    (void)fallocate(fileno(stream), FALLOC_FL_KEEP_SIZE, ftello(stream), (off_t)bytes);
    if (!raster->parts) {
        fwrite(raster->data, 1, bytes, stream);
        return;
    }
    *raster->offset = ftello(stream);
    fseeko(stream, (off_t)bytes, SEEK_CUR);
}

bool viz_write_and_release(FILE *stream, VizArray *bytes)
{
    if (!bytes)
        return false;
    fwrite(bytes->data, 1, (size_t)bytes->length, stream);
    viz_array_release(bytes);
    return true;
}
