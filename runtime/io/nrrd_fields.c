/* The values of a NRRD's fields. Teem parses only those that matter here, one by one: given a whole header, it leaks or
 * crashes on some mistakes. */
#include "io/nrrd.h"
#include "io/words.h"
#include <math.h>
#include <string.h>

enum {
    REQUIRED = 1,
    PER_AXIS = 2, /* a number for each axis */
    VECTORS = 4,
    OURS = 8, /* Teem does not see it */
};

/* In an order that Teem takes. A kind of "none" makes it forget the centring, so that comes after. */
static const struct {
    int field, traits;
} used_fields[] = {
    {nrrdField_type, REQUIRED},
    {nrrdField_dimension, REQUIRED},
    {nrrdField_sizes, REQUIRED | PER_AXIS},
    {nrrdField_spacings, PER_AXIS},
    {nrrdField_axis_mins, PER_AXIS},
    {nrrdField_axis_maxs, PER_AXIS},
    {nrrdField_kinds, 0},
    {nrrdField_centers, 0},
    {nrrdField_space, 0},
    {nrrdField_space_dimension, 0},
    {nrrdField_space_directions, VECTORS},
    {nrrdField_space_origin, VECTORS},
    {nrrdField_measurement_frame, VECTORS},
    {nrrdField_endian, 0},
    {nrrdField_encoding, REQUIRED},
    {nrrdField_line_skip, OURS},
    {nrrdField_byte_skip, OURS},
    {nrrdField_data_file, OURS},
};
enum { USED_FIELD_COUNT = sizeof used_fields / sizeof *used_fields };

bool viz_nrrd_uses_field(int field)
{
    for (int i = 0; i < USED_FIELD_COUNT; i++)
        if (used_fields[i].field == field)
            return true;
    return false;
}

static bool is_count(double number)
{
    return number >= 0 && number < 0x1p53 && number == floor(number);
}

static bool fail_number(const VizNrrdFields *fields, int field, const char *word)
{
    return viz_fail(fields->world, "'%s' in its %s is not a %s", viz_show_text(word).text, airEnumStr(nrrdField, field),
                    field == nrrdField_sizes ? "count" : "number");
}

/* Teem takes as much of a word as is a number, so it would read 1,5 as 1, though some locales make it write that. It
 * also overruns its array when there are too many. */
static bool respell_per_axis(VizNrrdFields *fields, int field)
{
    VizNrrdLine words;
    char *rest = memcpy(words, fields->values[field], sizeof words);
    int count = 0, length = 0;
    for (char *word; (word = strtok_r(NULL, " \t", &rest));) {
        bool is_size = field == nrrdField_sizes;
        char *comma = strchr(word, ',');
        if (comma && (!comma[1] || !is_size))
            *comma = comma[1] ? '.' : '\0';
        double number;
        if (!viz_parse_number(word, &number, VIZ_DOUBLE, 0) || (is_size && !is_count(number)))
            return fail_number(fields, field, word);
        if (++count > NRRD_DIM_MAX)
            return viz_fail(fields->world, "its %s are more than %d", airEnumStr(nrrdField, field), NRRD_DIM_MAX);
        length += snprintf(fields->values[field] + length, sizeof(VizNrrdLine) - (size_t)length, " %.17g", number);
    }
    return true;
}

static bool check_vectors(const VizNrrdFields *fields, int field)
{
    VizNrrdLine words;
    char *rest = memcpy(words, fields->values[field], sizeof words);
    for (char *word; (word = strtok_r(NULL, " \t(,)", &rest));)
        if (strcmp(word, "none") != 0 && !viz_parse_number(word, &(double){0}, VIZ_DOUBLE, 0))
            return fail_number(fields, field, word);
    return true;
}

static bool parse_by_teem(VizNrrdFields *fields, int field, VizNrrdHeader *header)
{
    header->io->line = fields->values[field];
    bool ok = nrrdFieldInfoParse[field](NULL, header->nrrd, header->io, AIR_TRUE) == 0;
    header->io->line = NULL;
    return ok || viz_fail_in_teem(fields->world, "bad NRRD header");
}

static bool parse_field(VizNrrdFields *fields, int field, int traits, VizNrrdHeader *header)
{
    if (!fields->has[field])
        return !(traits & REQUIRED) || viz_fail(fields->world, "its header has no '%s'", airEnumStr(nrrdField, field));
    if ((traits & OURS) || (field == nrrdField_space_dimension && fields->has[nrrdField_space]))
        return true;
    return (!(traits & PER_AXIS) || respell_per_axis(fields, field)) &&
           (!(traits & VECTORS) || check_vectors(fields, field)) && parse_by_teem(fields, field, header);
}

static bool parse_fields(VizNrrdFields *fields, VizNrrdHeader *header)
{
    for (int i = 0; i < USED_FIELD_COUNT; i++)
        if (!parse_field(fields, used_fields[i].field, used_fields[i].traits, header))
            return false;
    if (!viz_type_of_nrrd(header->nrrd->type, &header->type))
        return viz_fail(fields->world, "its samples are opaque blocks, and not numbers");
    if (!fields->has[nrrdField_endian] && header->io->encoding->endianMatters && nrrdElementSize(header->nrrd) > 1)
        return viz_fail(fields->world, "its header has no 'endian', which samples of several bytes need");
    return _nrrdCheck(header->nrrd, AIR_FALSE, AIR_TRUE) == 0 || viz_fail_in_teem(fields->world, "bad NRRD header");
}

static bool parse_skip(const VizNrrdFields *fields, int field, int64_t *skip)
{
    return !fields->has[field] ||
           (viz_parse_number(fields->values[field], skip, VIZ_INT64, 0) &&
            (*skip >= 0 || field == nrrdField_byte_skip)) ||
           viz_fail(fields->world, "the %s is not a count", airEnumStr(nrrdField, field));
}

bool viz_nrrd_parse_header(VizWorld *world, const VizInputFile *file, VizNrrdHeader *header)
{
    size_t list_length;
    VizNrrdFields fields = {.world = world, .list = open_memstream(&header->list, &list_length)};
    if (!fields.list)
        return viz_fail_memory(world);
    bool ok = viz_nrrd_take_lines(&fields, file->stream);
    header->data_offset = ftello(file->stream);
    ok = (fclose(fields.list) == 0 || viz_fail_memory(world)) && ok && parse_fields(&fields, header) &&
         parse_skip(&fields, nrrdField_line_skip, &header->line_skip) &&
         parse_skip(&fields, nrrdField_byte_skip, &header->byte_skip);
    if (ok && fields.has[nrrdField_data_file])
        return viz_nrrd_plan_files(world, fields.values[nrrdField_data_file], header);
    return ok && (header->data_offset < file->length || viz_fail(world, "it has no data, and names no data file"));
}
