/* Reading a TIFF or BigTIFF file as a stack of pages, with what ImageJ says of it. */
#include "io/tiff.h"
#include "io/payload.h"
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

typedef struct {
    VizTiffFile tiff;
    VizTiffPage page; /* the first */
    int64_t page_count;
    int64_t start, end; /* of all the numbers, if they lie plain and in one run; or else `end` is -1 */
    /* From ImageJ. Its pages run through the channels, then the slices, and then the frames. */
    int64_t images, channels, slices, frames;
} Stack;

static bool recognises(const VizFileStart *start)
{
    static const char marks[][4] = {"II*\0", "MM\0*", "II+\0", "MM\0+"};
    for (size_t i = 0; i < sizeof marks / sizeof *marks; i++)
        if (start->count >= 4 && memcmp(start->bytes, marks[i], 4) == 0)
            return true;
    return false;
}

/* `key` is a line's start, up to its value. */
static double imagej_number(const char *description, const char *key)
{
    const char *found = strstr(description, key);
    double value = found ? fabs(strtod(found + strlen(key), NULL)) : 1;
    return isnormal(value) ? value : 1;
}

static int64_t imagej_count(const char *description, const char *key)
{
    return viz_truncated(fmax(1, imagej_number(description, key)), VIZ_INT32);
}

static double pixel_size(const VizTiffFile *tiff, uint32_t resolution_tag)
{
    float resolution = 1;
    tiff->library->get(tiff->tiff, resolution_tag, &resolution);
    return isnormal(resolution) ? 1 / (double)resolution : 1;
}

/* Other programs' resolutions are dots per inch of paper. */
static void read_imagej(Stack *stack, VizOrientation *orientation)
{
    const char *description = "";
    stack->tiff.library->get(stack->tiff.tiff, TIFFTAG_IMAGEDESCRIPTION, &description);
    if (!description || strncmp(description, "ImageJ=", strlen("ImageJ=")) != 0)
        return;
    stack->images = imagej_count(description, "\nimages=");
    stack->channels = imagej_count(description, "\nchannels=");
    stack->slices = imagej_count(description, "\nslices=");
    stack->frames = imagej_count(description, "\nframes=");
    orientation->to_world[0][0] = pixel_size(&stack->tiff, TIFFTAG_XRESOLUTION);
    orientation->to_world[1][1] = pixel_size(&stack->tiff, TIFFTAG_YRESOLUTION);
    orientation->to_world[2][2] = imagej_number(description, "\nspacing=");
}

/* A thumbnail, a level of a pyramid, or a mask. A file that has nothing else is read all the same. */
static bool is_accessory(const VizTiffFile *tiff)
{
    uint32_t kind = 0;
    tiff->library->get(tiff->tiff, TIFFTAG_SUBFILETYPE, &kind);
    return kind & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK);
}

typedef bool PageAction(Stack *stack, const VizTiffPage *page, int64_t index, void *data);

static bool visit_pages(Stack *stack, PageAction *action, void *data)
{
    VizTiffFile *tiff = &stack->tiff;
    viz_tiff_close(tiff);
    if (!viz_tiff_open(tiff))
        return false;
    for (int64_t index = 0;;) {
        VizTiffPage page;
        bool is_last = tiff->library->is_last_directory(tiff->tiff);
        if (!is_accessory(tiff) || (is_last && index == 0)) {
            if (!viz_tiff_describe_page(tiff, &page) || !action(stack, &page, index, data))
                return viz_fail_within(tiff->world, "page %" PRId64, index + 1);
            index++;
        }
        if (is_last)
            return true;
        tiff->has_failed = false;
        if (!tiff->library->next_directory(tiff->tiff))
            return viz_tiff_fail(tiff, "the stack is truncated or corrupt");
    }
}

static bool are_alike(const VizTiffPage *a, const VizTiffPage *b)
{
    return a->width == b->width && a->height == b->height && a->samples == b->samples && a->bits == b->bits &&
           a->number_format == b->number_format && a->is_planar == b->is_planar && a->has_palette == b->has_palette;
}

static bool survey_page(Stack *stack, const VizTiffPage *page, int64_t index, void *orientation)
{
    const VizTiffPage *first = &stack->page;
    if (index == 0) {
        stack->page = *page;
        stack->start = stack->end = (int64_t)stack->tiff.library->block_offset(stack->tiff.tiff, 0);
        read_imagej(stack, orientation);
    }
    if (!are_alike(page, first))
        return viz_fail(stack->tiff.world,
                        "it has %u x %u pixels of %d x %d bits, and is not like the first, with %u x %u of %d x %d",
                        page->width, page->height, page->samples, page->bits, first->width, first->height,
                        first->samples, first->bits);
    stack->page_count = index + 1;
    return viz_tiff_check_page(&stack->tiff, page, &stack->end);
}

/* Above 4 GB, ImageJ writes one directory, and all the pages' numbers after the first one's. */
static bool count_imagej_pages(Stack *stack)
{
    if (stack->images <= stack->page_count)
        return true;
    if (stack->page_count > 1 || stack->end < 0)
        return viz_fail(stack->tiff.world, "the stack is truncated: it has %" PRId64 " of its %" PRId64 " pages",
                        stack->page_count, stack->images);
    stack->page_count = stack->images;
    return true;
}

/* The components are a pixel's samples, a hyperstack's channels, or the frames of a series of volumes. */
static bool describe_grid(const Stack *stack, VizGrid *grid)
{
    const VizTiffPage *page = &stack->page;
    *grid = (VizGrid){3, {page->width, page->height, stack->page_count}, page->samples, page->is_planar ? 2 : 0};
    bool is_hyperstack = (double)stack->channels * (double)stack->slices * (double)stack->frames == stack->page_count;
    bool has_channels = is_hyperstack && stack->channels > 1;
    bool has_series = is_hyperstack && stack->slices > 1 && stack->frames > 1;
    if ((page->samples > 1) + has_channels + has_series > 1)
        return viz_fail(stack->tiff.world, "the hyperstack has more axes than x, y, z and one of components");
    if (has_channels || has_series) {
        grid->components = has_channels ? stack->channels : stack->frames;
        grid->axes_within_component = has_channels ? 2 : 3;
        grid->sizes[2] /= grid->components;
    }
    grid->dimension = grid->sizes[2] > 1 ? 3 : 2;
    return true;
}

static bool decode_page(Stack *stack, const VizTiffPage *page, int64_t index, void *data)
{
    VizArray *numbers = data;
    if (index >= stack->page_count || !are_alike(page, &stack->page))
        return viz_fail(stack->tiff.world, "the file changed while it was read");
    char *to = (char *)viz_element_at(numbers, numbers->length / stack->page_count * index);
    return viz_tiff_read_page(&stack->tiff, page, to);
}

static VizArray *read_numbers(Stack *stack, int64_t count)
{
    VizTiffFile *tiff = &stack->tiff;
    if (stack->end >= 0) {
        VizPayload payload = {stack->page.type, count, tiff->library->is_big_endian(tiff->tiff),
                              .offset = stack->start};
        return viz_read_payload(tiff->world, tiff->file, &payload);
    }
    VizArray *numbers = viz_new_numbers(tiff->world, stack->page.type, count);
    if (numbers && visit_pages(stack, decode_page, numbers))
        return numbers;
    viz_array_release(numbers);
    return NULL;
}

/* Colours of 16 bits become bytes, unless their writer stored bytes. */
static bool apply_palette(Stack *stack, const VizTiffPage *page, const VizArray *indices, VizArray *colours,
                          int64_t first, int64_t end)
{
    const uint16_t *palette[3] = {0};
    stack->tiff.library->get(stack->tiff.tiff, TIFFTAG_COLORMAP, &palette[0], &palette[1], &palette[2]);
    if (!palette[0] || !palette[1] || !palette[2] || !are_alike(page, &stack->page))
        return viz_fail(stack->tiff.world, "its palette is missing");
    int shift = 0;
    for (int i = 0; i < 3 << page->bits; i++)
        shift = palette[i % 3][i / 3] > UINT8_MAX ? 8 : shift;
    for (int64_t i = 3 * first; i < 3 * end && i < colours->length; i++)
        ((uint8_t *)colours->data)[i] =
            palette[i % 3][viz_sample_load(indices->data, page->type, i / 3).integer] >> shift;
    return true;
}

typedef struct {
    const VizArray *indices;
    VizArray *colours;
} Colouring;

/* The last directory's palette also serves the pages that have none. */
static bool colour_page(Stack *stack, const VizTiffPage *page, int64_t index, void *data)
{
    const Colouring *colouring = data;
    int64_t length = colouring->indices->length, pixels = length / stack->page_count;
    bool is_last = stack->tiff.library->is_last_directory(stack->tiff.tiff);
    return apply_palette(stack, page, colouring->indices, colouring->colours, index * pixels,
                         is_last ? length : (index + 1) * pixels);
}

/* Consumes `indices`, or passes on its failure. */
static VizArray *colours_of(Stack *stack, VizArray *indices)
{
    Colouring colouring = {indices,
                           indices ? viz_new_numbers(stack->tiff.world, VIZ_UINT8, 3 * indices->length) : NULL};
    bool ok = colouring.colours && visit_pages(stack, colour_page, &colouring);
    viz_array_release(indices);
    if (ok)
        return colouring.colours;
    viz_array_release(colouring.colours);
    return NULL;
}

static bool read_stack(Stack *stack, const VizWanted *wanted, VizContents *contents)
{
    VizWorld *world = stack->tiff.world;
    VizGrid grid;
    int64_t count;
    if (!visit_pages(stack, survey_page, &contents->orientation) || !count_imagej_pages(stack) ||
        !describe_grid(stack, &grid) || !viz_count_grid(world, &grid, &count))
        return false;
    /* A microscope's palette only tints its values, which an image of scalars asks for. */
    bool gives_colours = stack->page.has_palette && grid.components == 1 && wanted->components != 1;
    if (gives_colours)
        grid.components = 3;
    if (!viz_match_grid(world, &grid, wanted, contents))
        return false;
    contents->numbers = read_numbers(stack, count);
    if (gives_colours)
        contents->numbers = colours_of(stack, contents->numbers);
    if (stack->page.number_format == SAMPLEFORMAT_IEEEFP && stack->page.bits == 16)
        contents->numbers = viz_widen_halves(contents->numbers);
    return contents->numbers;
}

static bool read_tiff(VizWorld *world, const VizInputFile *file, const VizWanted *wanted, VizContents *contents)
{
    Stack stack = {.tiff = {.world = world, .file = file}};
    bool ok = read_stack(&stack, wanted, contents);
    viz_tiff_close(&stack.tiff);
    return ok;
}

const VizFormat viz_tiff_format = {.extension = ".tif",
                                   .other_extension = ".tiff",
                                   .recognises = recognises,
                                   .read = read_tiff,
                                   .accepts = viz_accepts_grid,
                                   .write = viz_tiff_write};
