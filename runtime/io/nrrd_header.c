/* A NRRD's header: its axes, and where they lie in space. */
#include "io/nrrd.h"
#include <libgen.h>
#include <math.h>
#include <string.h>
#include <strings.h>

/* Teem quotes a bad line in a buffer of 1025 bytes, and aborts the process if it does not fit. */
enum { LONGEST_FIELD = 768 };

/* Reads up to any kind of line end, and keeps the start of the line. Returns its whole length. */
static size_t read_line(FILE *stream, char start[LONGEST_FIELD + 1])
{
    size_t length = 0;
    int character;
    for (; (character = getc_unlocked(stream)) != EOF && character != '\n' && character != '\r'; length++)
        if (length < LONGEST_FIELD)
            start[length] = (char)character;
    start[length < LONGEST_FIELD ? length : LONGEST_FIELD] = '\0';
    if (character == '\r' && (character = getc_unlocked(stream)) != '\n')
        ungetc(character, stream);
    return length;
}

static bool is_free_text(const char *line)
{
    const char *key_end = strstr(line, ":="), *field_end = strstr(line, ": ");
    return line[0] == '#' || strncasecmp(line, "content: ", 9) == 0 || (key_end && (!field_end || key_end < field_end));
}

/* Teem hands a pattern of file names to sprintf, with one int. */
static bool is_unsafe_pattern(const char *line)
{
    const char *mark = strchr(line, '%');
    if (!mark || (strncasecmp(line, "data file: ", 11) != 0 && strncasecmp(line, "datafile: ", 10) != 0))
        return false;
    bool counts = false;
    for (const char *at = mark; at; at = strchr(at + 1, '%'))
        counts |= at[1 + strspn(at + 1, "0123456789")] == 'd';
    return counts && (strchr(mark + 1, '%') || (strtol(mark + 1, NULL, 10) > 20));
}

/* Refuses what would crash Teem, and finds the header's end. */
static bool scan_header(VizWorld *world, FILE *stream, int64_t *end)
{
    char line[LONGEST_FIELD + 1];
    size_t length;
    for (int number = 1; (length = read_line(stream, line)) > 0; number++) {
        if (length > LONGEST_FIELD && !is_free_text(line))
            return viz_fail(world, "line %d of the header is too long; is the blank line before the data missing?",
                            number);
        if (is_unsafe_pattern(line))
            return viz_fail(world, "line %d of the header: a pattern of data files takes a single, short %%d", number);
    }
    *end = ftello(stream);
    rewind(stream);
    return true;
}

static bool parse_header(VizWorld *world, const VizInputFile *file, VizNrrdHeader *header)
{
    /* Teem looks for data files in this folder, and frees the name. */
    char *path = strdup(file->path);
    header->io->path = path ? strdup(dirname(path)) : NULL;
    free(path);
    if (!header->io->path)
        return viz_fail_memory(world);
    header->io->skipData = AIR_TRUE;
    return nrrdRead(header->nrrd, file->stream, header->io) == 0 || viz_fail_in_teem(world, "bad NRRD header");
}

static bool has_direction(const Nrrd *nrrd, unsigned axis)
{
    return nrrd->spaceDim > 0 && !isnan(nrrd->axis[axis].spaceDirection[0]);
}

static void describe_axes(const Nrrd *nrrd, VizContents *contents)
{
    bool has_directions = false;
    for (unsigned axis = 0; axis < nrrd->dim; axis++)
        has_directions |= has_direction(nrrd, axis);
    contents->axis_count = (int)nrrd->dim;
    for (unsigned axis = 0; axis < nrrd->dim; axis++) {
        int kind = nrrd->axis[axis].kind;
        contents->sizes[axis] = (int64_t)nrrd->axis[axis].size;
        if (has_directions && !has_direction(nrrd, axis))
            contents->roles[axis] = VIZ_AXIS_COMPONENTS;
        else if (kind != nrrdKindUnknown && !nrrdKindIsDomain(kind))
            contents->roles[axis] = VIZ_AXIS_LIKELY_COMPONENTS;
    }
}

static double known_or(double value, double otherwise)
{
    return isnan(value) ? otherwise : value;
}

/* A slice may lie in a larger space, as long as its axes do not leave the first coordinates. */
static bool orient_in_space(VizWorld *world, const Nrrd *nrrd, const unsigned *axes, int dimension,
                            VizOrientation *orientation)
{
    int space_dimension = (int)nrrd->spaceDim;
    orientation->frame = viz_frame_of_nrrd(nrrd->space);
    for (int a = 0; a < dimension; a++) {
        orientation->origin[a] = a < space_dimension ? known_or(nrrd->spaceOrigin[a], 0) : 0;
        if (!has_direction(nrrd, axes[a]))
            continue;
        const double *direction = nrrd->axis[axes[a]].spaceDirection;
        bool fits = space_dimension >= dimension;
        for (int row = 0; row < space_dimension; row++) {
            if (row < dimension)
                orientation->to_world[row][a] = direction[row];
            else
                fits &= direction[row] == 0;
        }
        if (!fits)
            return viz_fail(world, "its axes lie in a %d-D space, but the image is %d-D", space_dimension, dimension);
    }
    return true;
}

static void orient_by_ranges(const Nrrd *nrrd, const unsigned *axes, int dimension, VizOrientation *orientation)
{
    for (int a = 0; a < dimension; a++)
        if (isnan(nrrd->axis[axes[a]].min) || isnan(nrrd->axis[axes[a]].max))
            return;
    for (int a = 0; a < dimension; a++) {
        const NrrdAxisInfo *axis = &nrrd->axis[axes[a]];
        bool on_nodes = axis->center == nrrdCenterNode;
        size_t steps = axis->size - on_nodes;
        if (steps > 0)
            orientation->to_world[a][a] = (axis->max - axis->min) / (double)steps;
        orientation->origin[a] = axis->min + (on_nodes ? 0 : orientation->to_world[a][a] / 2);
    }
}

static bool orient(VizWorld *world, const Nrrd *nrrd, VizContents *contents)
{
    unsigned axes[3];
    int dimension = 0;
    for (int axis = 0; axis < contents->axis_count; axis++)
        if (axis != contents->component_axis) {
            contents->orientation.to_world[dimension][dimension] = known_or(nrrd->axis[axis].spacing, 1);
            axes[dimension++] = (unsigned)axis;
        }
    if (nrrd->spaceDim > 0)
        return orient_in_space(world, nrrd, axes, dimension, &contents->orientation);
    orient_by_ranges(nrrd, axes, dimension, &contents->orientation);
    return true;
}

static bool is_directional(int kind)
{
    static const int kinds[] = {
        nrrdKindVector,  nrrdKindCovariantVector, nrrdKindNormal,      nrrdKind3Vector,           nrrdKind3Gradient,
        nrrdKind3Normal, nrrdKind3DMatrix,        nrrdKind3DSymMatrix, nrrdKind3DMaskedSymMatrix,
    };
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        if (kind == kinds[i])
            return true;
    return false;
}

static void describe_samples(const Nrrd *nrrd, VizContents *contents)
{
    if (contents->component_axis < 0)
        return;
    bool has_frame = nrrd->spaceDim == 3 && !isnan(nrrd->measurementFrame[0][0]);
    contents->holds_directions = has_frame || is_directional(nrrd->axis[contents->component_axis].kind);
    for (int row = 0; has_frame && row < 3; row++)
        for (int column = 0; column < 3; column++)
            contents->sample_frame[row][column] = nrrd->measurementFrame[column][row];
}

bool viz_nrrd_describe(VizWorld *world, const Nrrd *nrrd, const VizWanted *wanted, VizContents *contents)
{
    describe_axes(nrrd, contents);
    if (!viz_match_axes(world, contents, wanted))
        return false;
    describe_samples(nrrd, contents);
    return wanted->is_sequence || orient(world, nrrd, contents);
}

bool viz_nrrd_read_header(VizWorld *world, const VizInputFile *file, const VizWanted *wanted, VizNrrdHeader *header,
                          VizContents *contents)
{
    return scan_header(world, file->stream, &header->data_offset) && parse_header(world, file, header) &&
           viz_nrrd_describe(world, header->nrrd, wanted, contents);
}
