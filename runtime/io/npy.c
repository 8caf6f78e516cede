/* NumPy's .npy files. The header is a Python dictionary, and its shape lists our axes in reverse. */
#include "io/decimal.h"
#include "io/format.h"
#include "io/payload.h"
#include <inttypes.h>
#include <stdlib.h>

static const char magic[] = "\x93NUMPY";
enum { MAGIC_BYTES = sizeof magic - 1, VERSION_BYTES = 2, MOST_HEADER_BYTES = 1 << 16, TILE = 32 };

static const char *const type_codes[] = {
    [VIZ_INT8] = "i1",   [VIZ_UINT8] = "u1", [VIZ_INT16] = "i2",  [VIZ_UINT16] = "u2", [VIZ_INT32] = "i4",
    [VIZ_UINT32] = "u4", [VIZ_INT64] = "i8", [VIZ_UINT64] = "u8", [VIZ_FLOAT] = "f4",  [VIZ_DOUBLE] = "f8",
};

typedef struct {
    VizPayload payload;
    bool has_halves, is_fortran_order;
    int rank;
    int64_t shape[VIZ_MAX_AXES + 1];
} Header;

static bool recognises(const VizFileStart *start)
{
    return strncmp(start->bytes, magic, MAGIC_BYTES) == 0;
}

/* The text of a key's value and all that follows it, or "". */
static const char *value_of(const char *dictionary, const char *key)
{
    const char *found = strstr(dictionary, key);
    return found ? found + strlen(key) + strspn(found + strlen(key), "'\": ") : "";
}

static bool parse_type(VizWorld *world, const char *text, Header *header)
{
    if (*text == '[')
        return viz_fail(world, "it holds a structured array; save each of its fields as a plain one, or all as CSV");
    VizWord whole = {text, strcspn(text, "'\"")};
    size_t marks = strspn(text, "<>|=");
    VizWord code = {text + marks, whole.length - marks};
    header->payload.is_big_endian = *text == '>' || (*text != '<' && VIZ_IS_BIG_ENDIAN);
    header->has_halves = viz_word_is(code, "f2");
    if (header->has_halves || viz_word_is(code, "b1")) {
        header->payload.type = header->has_halves ? VIZ_UINT16 : VIZ_UINT8;
        return true;
    }
    /* Case matters: U4 is a string. */
    for (header->payload.type = VIZ_INT8; header->payload.type <= VIZ_DOUBLE; header->payload.type++)
        if (code.length == 2 && strncmp(code.text, type_codes[header->payload.type], 2) == 0)
            return true;
    return viz_fail(world, "its dtype is '%s', which is not a bool, an integer, or a real of up to 64 bits",
                    viz_show_word(whole).text);
}

static bool parse_shape(VizWorld *world, const char *text, Header *header)
{
    const char *next = *text == '(' ? text + 1 : NULL;
    /* Python 2 wrote an L after each size. */
    while (next && *(next += strspn(next, " ,L")) != ')') {
        if (header->rank > VIZ_MAX_AXES)
            return viz_fail(world, "it has over %d axes", VIZ_MAX_AXES + 1);
        next = viz_scan_decimal(next, header->shape, VIZ_INT64, header->rank++);
    }
    if (!next)
        return viz_fail(world, "its header has no shape that is a tuple of sizes");
    if (header->rank == 0)
        header->shape[header->rank++] = 1;
    return viz_count_numbers(world, header->shape, header->rank, &header->payload.count);
}

static bool parse_header(VizWorld *world, char *bytes, size_t count, Header *header)
{
    size_t start = MAGIC_BYTES + VERSION_BYTES, length_bytes = count > start && bytes[MAGIC_BYTES] == 1 ? 2 : 4;
    size_t length = 0;
    for (size_t i = 0; i < length_bytes && start + i < count; i++)
        length |= (size_t)(unsigned char)bytes[start + i] << 8 * i;
    start += length_bytes;
    if (start + length > count)
        return viz_fail(world, "its header is cut short, or has over %d bytes", MOST_HEADER_BYTES);
    bytes[start + length] = '\0';
    header->payload.offset = (int64_t)(start + length);
    header->is_fortran_order = strncmp(value_of(bytes + start, "fortran_order"), "True", 4) == 0;
    return parse_type(world, value_of(bytes + start, "descr"), header) &&
           parse_shape(world, value_of(bytes + start, "shape"), header);
}

/* The last axes are one of components if they are more than the image has, as in a[z, y, x, 3, 3]. */
static void describe_axes(const Header *header, const VizWanted *wanted, VizContents *contents)
{
    int most_axes = (wanted->is_mesh ? 3 : wanted->dimension) + 1;
    int joined = header->rank > most_axes ? header->rank - most_axes + 1 : 1;
    int64_t components = 1;
    for (int axis = header->rank - joined; axis < header->rank; axis++)
        if (__builtin_mul_overflow(components, header->shape[axis], &components))
            components = 0;
    if (joined == 1 || (!wanted->is_mesh && components != wanted->components)) {
        joined = 1;
        components = header->shape[header->rank - 1];
    }
    contents->sizes[0] = components;
    contents->axis_count = 1;
    for (int axis = header->rank - joined - 1; axis >= 0; axis--)
        contents->sizes[contents->axis_count++] = header->shape[axis];
}

/* Copies a matrix whose columns are contiguous to one whose rows are. Both stay in the cache, a tile at a time. */
static inline __attribute__((always_inline)) void transpose_sized(char *to, const char *from, int64_t rows,
                                                                  int64_t columns, int64_t middle, int64_t size)
{
    for (int64_t first_row = 0; first_row < rows; first_row += TILE)
        for (int64_t first = 0; first < columns; first += TILE)
            for (int64_t row = first_row; row < rows && row < first_row + TILE; row++)
                for (int64_t column = first; column < columns && column < first + TILE; column++)
                    memcpy(to + (row * middle * columns + column) * size, from + (column * middle * rows + row) * size,
                           (size_t)size);
}

/* From Fortran's order to C's. The first and last axes make a matrix for each index of those between. */
static void reverse_axes(const Header *header, VizArray *to, const VizArray *from)
{
    int64_t rows = header->shape[0], columns = header->shape[header->rank - 1], middle = from->length / rows / columns;
    int64_t size = (int64_t)viz_sample_bytes(from->type);
    for (int64_t i = 0; i < middle; i++) {
        int64_t reversed = 0;
        for (int64_t axis = 1, rest = i; axis < header->rank - 1; rest /= header->shape[axis++])
            reversed = reversed * header->shape[axis] + rest % header->shape[axis];
        char *target = (char *)to->data + reversed * columns * size;
        const char *source = (const char *)from->data + i * rows * size;
        if (size == 1)
            transpose_sized(target, source, rows, columns, middle, 1);
        else if (size == 2)
            transpose_sized(target, source, rows, columns, middle, 2);
        else if (size == 4)
            transpose_sized(target, source, rows, columns, middle, 4);
        else
            transpose_sized(target, source, rows, columns, middle, 8);
    }
}

static VizArray *read_numbers(VizWorld *world, const VizInputFile *file, const Header *header)
{
    VizArray *numbers = viz_read_payload(world, file, &header->payload);
    if (numbers && header->is_fortran_order && header->rank > 1 && numbers->length > 0) {
        VizArray *stored = numbers;
        numbers = viz_new_numbers(world, stored->type, stored->length);
        if (numbers)
            reverse_axes(header, numbers, stored);
        viz_array_release(stored);
    }
    return header->has_halves ? viz_widen_halves(numbers) : numbers;
}

static bool read_npy(VizWorld *world, const VizInputFile *file, const VizWanted *wanted, VizContents *contents)
{
    Header header = {0};
    size_t count;
    char *bytes = viz_read_start(world, file, MOST_HEADER_BYTES, &count);
    bool ok = bytes && parse_header(world, bytes, count, &header);
    free(bytes);
    if (!ok)
        return false;
    describe_axes(&header, wanted, contents);
    if (!viz_match_axes(world, contents, wanted))
        return viz_fail(world, "%s (its axes are NumPy's in reverse)", viz_world_error(world));
    contents->numbers = read_numbers(world, file, &header);
    return contents->numbers;
}

static void spell_shape(FILE *text, const VizRaster *raster)
{
    for (int axis = raster->axis_count - 1; axis >= 0; axis--)
        fprintf(text, "%" PRId64 ", ", raster->sizes[axis]);
    for (int axis = 0; axis < raster->rank; axis++)
        fprintf(text, "%d, ", raster->shape[axis]);
    if (raster->rank < 0 && raster->width > 1)
        fprintf(text, "%d, ", raster->width);
}

static bool write_npy(VizWorld *world, FILE *stream, const VizRaster *raster)
{
    char *dictionary = NULL;
    size_t length = 0;
    FILE *text = open_memstream(&dictionary, &length);
    if (!text)
        return viz_fail_memory(world);
    fprintf(text, "{'descr': '%c%s', 'fortran_order': False, 'shape': (", VIZ_IS_BIG_ENDIAN ? '>' : '<',
            type_codes[raster->type]);
    spell_shape(text, raster);
    fputs(")}", text);
    bool ok = fclose(text) == 0 || viz_fail_memory(world);
    if (ok) {
        /* Blanks before the newline align the data. */
        size_t padded = length + 1 + -(MAGIC_BYTES + VERSION_BYTES + 2 + length + 1) % VIZ_BUFFER_MARGIN;
        fprintf(stream, "%s%c%c%c%c%-*s\n", magic, 1, 0, (int)(padded % 256), (int)(padded / 256), (int)padded - 1,
                dictionary);
        viz_write_samples(stream, raster);
    }
    free(dictionary);
    return ok;
}

const VizFormat viz_npy_format = {.extension = ".npy",
                                  .recognises = recognises,
                                  .read = read_npy,
                                  .holds_empty = true,
                                  .has_plain_axes = true,
                                  .writes_in_parts = true,
                                  .write = write_npy};
