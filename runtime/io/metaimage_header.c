#include "io/metaimage.h"

static const struct {
    const char *name;
    VizSampleType type;
} element_types[] = {
    {"MET_CHAR", VIZ_INT8},       {"MET_UCHAR", VIZ_UINT8},       {"MET_SHORT", VIZ_INT16}, {"MET_USHORT", VIZ_UINT16},
    {"MET_INT", VIZ_INT32},       {"MET_UINT", VIZ_UINT32},       {"MET_FLOAT", VIZ_FLOAT}, {"MET_DOUBLE", VIZ_DOUBLE},
    {"MET_LONG_LONG", VIZ_INT64}, {"MET_ULONG_LONG", VIZ_UINT64}, {"MET_LONG", VIZ_INT32},  {"MET_ULONG", VIZ_UINT32},
};

typedef enum {
    OBJECT_TYPE,
    AXIS_COUNT,
    SIZES,
    CHANNELS,
    ELEMENT_TYPE,
    SPACING,
    ELEMENT_SIZE,
    ORIGIN,
    DIRECTIONS,
    IS_BINARY,
    IS_BIG_ENDIAN,
    IS_COMPRESSED,
    HEADER_SIZE,
    DATA_FILE,
    KEY_COUNT
} Key;

enum { MOST_SPELLINGS = 3 };
static const char *const key_names[KEY_COUNT][MOST_SPELLINGS] = {
    [OBJECT_TYPE] = {"ObjectType"},
    [AXIS_COUNT] = {"NDims"},
    [SIZES] = {"DimSize"},
    [CHANNELS] = {"ElementNumberOfChannels"},
    [ELEMENT_TYPE] = {"ElementType"},
    [SPACING] = {"ElementSpacing"},
    [ELEMENT_SIZE] = {"ElementSize"},
    [ORIGIN] = {"Offset", "Origin", "Position"},
    [DIRECTIONS] = {"TransformMatrix", "Rotation", "Orientation"},
    [IS_BINARY] = {"BinaryData"},
    [IS_BIG_ENDIAN] = {"BinaryDataByteOrderMSB", "ElementByteOrderMSB"},
    [IS_COMPRESSED] = {"CompressedData"},
    [HEADER_SIZE] = {"HeaderSize"},
    [DATA_FILE] = {"ElementDataFile"},
};

typedef struct {
    VizWorld *world;
    VizWord values[KEY_COUNT]; /* with no text if the key is absent */
} Fields;

const char *viz_meta_type_name(VizSampleType type)
{
    size_t i = 0;
    while (element_types[i].type != type)
        i++;
    return element_types[i].name;
}

/* KEY_COUNT for a line of no interest. */
static Key scan_field(VizScanner *text, VizWord *value)
{
    VizWord line = viz_scan_line(text);
    const char *mark = memchr(line.text, '=', line.length);
    if (!mark)
        return KEY_COUNT;
    VizWord name = viz_trimmed((VizWord){line.text, (size_t)(mark - line.text)});
    *value = viz_trimmed((VizWord){mark + 1, (size_t)(line.text + line.length - mark - 1)});
    for (Key key = 0; key < KEY_COUNT; key++)
        for (int i = 0; i < MOST_SPELLINGS && key_names[key][i]; i++)
            if (viz_word_is(name, key_names[key][i]))
                return key;
    return KEY_COUNT;
}

bool viz_meta_recognises(const VizFileStart *start)
{
    VizScanner text = viz_first_text(start);
    for (VizWord value; viz_bytes_left(&text) > 0;)
        if (scan_field(&text, &value) <= AXIS_COUNT)
            return true;
    return false;
}

static bool require(const Fields *fields, Key key)
{
    return fields->values[key].length > 0 || viz_fail(fields->world, "its header has no %s", key_names[key][0]);
}

/* They stay as they are if the key is absent. */
static bool take_numbers(const Fields *fields, Key key, void *to, VizSampleType type, int count)
{
    VizScanner text = viz_text_scanner(fields->world, fields->values[key].text ? fields->values[key].text : "",
                                       fields->values[key].length);
    return !fields->values[key].text || viz_scan_numbers(&text, to, type, count) ||
           viz_fail_within(fields->world, "%s needs %d number%s", key_names[key][0], count, count == 1 ? "" : "s");
}

static bool is_true(const Fields *fields, Key key, bool otherwise)
{
    return fields->values[key].length > 0 ? strchr("Tt1", fields->values[key].text[0]) != NULL : otherwise;
}

static bool take_type(const Fields *fields, VizSampleType *type)
{
    static const char suffix[] = "_ARRAY";
    VizWord name = fields->values[ELEMENT_TYPE];
    size_t extra = strlen(suffix);
    if (name.length > extra && viz_word_is((VizWord){name.text + name.length - extra, extra}, suffix))
        name.length -= extra;
    for (size_t i = 0; i < sizeof element_types / sizeof *element_types; i++)
        if (viz_word_is(name, element_types[i].name)) {
            *type = element_types[i].type;
            return true;
        }
    return viz_fail(fields->world, "its ElementType, '%s', is not a type of number", viz_show_word(name).text);
}

/* Axes after the third are components, as channels are. */
static bool take_grid(const Fields *fields, VizMetaHeader *header)
{
    int64_t channels = 1, volumes;
    if (!take_numbers(fields, AXIS_COUNT, &header->axis_count, VIZ_INT32, 1))
        return false;
    int count = header->axis_count;
    if (count < 1 || count > VIZ_MAX_AXES)
        return viz_fail(fields->world, "NDims is %d, and not 1 to %d", count, VIZ_MAX_AXES);
    if (!take_numbers(fields, SIZES, header->sizes, VIZ_INT64, count) ||
        !take_numbers(fields, CHANNELS, &channels, VIZ_INT64, 1))
        return false;
    header->grid = (VizGrid){count < 3 ? count : 3, {1, 1, 1}, channels, 0};
    memcpy(header->grid.sizes, header->sizes, sizeof *header->sizes * (size_t)header->grid.dimension);
    for (int axis = 0; axis < count; axis++)
        if (header->sizes[axis] < 1 || channels < 1)
            return viz_fail(fields->world, "DimSize and ElementNumberOfChannels must be at least 1");
    if (!viz_count_numbers(fields->world, header->sizes + 3, count - 3, &volumes))
        return false;
    if (volumes > 1 && channels > 1)
        return viz_fail(fields->world, "it holds a series of volumes with channels, which is two axes of components");
    if (volumes > 1) {
        header->grid.components = volumes;
        header->grid.axes_within_component = 3;
    }
    return viz_count_grid(fields->world, &header->grid, &header->payload.count);
}

static bool take_orientation(const Fields *fields, int count, VizOrientation *orientation)
{
    double spacing[VIZ_MAX_AXES], origin[VIZ_MAX_AXES] = {0}, directions[VIZ_MAX_AXES * VIZ_MAX_AXES] = {0};
    for (int axis = 0; axis < count; axis++)
        spacing[axis] = directions[axis * count + axis] = 1;
    if (!take_numbers(fields, fields->values[SPACING].text ? SPACING : ELEMENT_SIZE, spacing, VIZ_DOUBLE, count) ||
        !take_numbers(fields, ORIGIN, origin, VIZ_DOUBLE, count) ||
        !take_numbers(fields, DIRECTIONS, directions, VIZ_DOUBLE, count * count))
        return false;
    for (int axis = 0; axis < count && axis < 3; axis++) {
        orientation->origin[axis] = origin[axis];
        for (int row = 0; row < count && row < 3; row++)
            orientation->to_world[row][axis] = directions[axis * count + row] * spacing[axis];
    }
    orientation->frame = VIZ_FRAME_LPS;
    return true;
}

bool viz_meta_parse_header(VizScanner *text, VizMetaHeader *header, VizOrientation *orientation)
{
    Fields fields = {.world = text->world};
    viz_skip_byte_order_mark(text);
    while (viz_bytes_left(text) > 0 && !fields.values[DATA_FILE].text) {
        VizWord value;
        Key key = scan_field(text, &value);
        if (key < KEY_COUNT)
            fields.values[key] = value;
    }
    VizWord object = fields.values[OBJECT_TYPE];
    if (object.text && !viz_word_is(object, "Image"))
        return viz_fail(text->world, "its ObjectType is '%s', and not Image", viz_show_word(object).text);
    *header = (VizMetaHeader){.is_text = !is_true(&fields, IS_BINARY, true), .data_file = fields.values[DATA_FILE]};
    header->payload.is_big_endian = is_true(&fields, IS_BIG_ENDIAN, false);
    header->payload.is_deflated = is_true(&fields, IS_COMPRESSED, false);
    return require(&fields, AXIS_COUNT) && require(&fields, SIZES) && require(&fields, ELEMENT_TYPE) &&
           require(&fields, DATA_FILE) && take_type(&fields, &header->payload.type) && take_grid(&fields, header) &&
           take_orientation(&fields, header->axis_count, orientation) &&
           take_numbers(&fields, HEADER_SIZE, &header->payload.offset, VIZ_INT64, 1);
}
