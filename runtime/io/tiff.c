/* Reading a TIFF or BigTIFF file as a stack of pages. */
#include "io/tiff.h"
#include "device/device.h"
#include "io/payload.h"
#include <inttypes.h>
#include <stdlib.h>

enum { TASKS_PER_THREAD = 4 };

typedef struct {
    VizTiffPage page;
    int64_t number; /* among the pages of the file, from 1 */
    int64_t plane;  /* its number in the metadata; and then, its place in the image */
} Sheet;

typedef struct {
    VizTiffFile tiff;
    VizTiffMetadata metadata;
    VizTiffPage page; /* the first */
    VizText sheets;
    int64_t page_count; /* which exceeds the sheets in a large file from ImageJ */
    int64_t start, end; /* of all the numbers, if they lie plain and in one run; or else `end` is -1 */
} Stack;

static Sheet *sheets_of(const Stack *stack)
{
    return (Sheet *)stack->sheets.bytes;
}

static int64_t sheet_count(const Stack *stack)
{
    return (int64_t)(stack->sheets.length / sizeof(Sheet));
}

static bool recognises(const VizFileStart *start)
{
    static const char marks[][4] = {"II*\0", "MM\0*", "II+\0", "MM\0+"};
    for (size_t i = 0; i < sizeof marks / sizeof *marks; i++)
        if (start->count >= 4 && memcmp(start->bytes, marks[i], 4) == 0)
            return true;
    return false;
}

/* A thumbnail, a level of a pyramid, or a mask. A file that has nothing else is read all the same. */
static bool is_accessory(const VizTiffFile *tiff)
{
    uint32_t kind = 0;
    tiff->library->get(tiff->tiff, TIFFTAG_SUBFILETYPE, &kind);
    return kind & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK);
}

static bool are_alike(const VizTiffPage *a, const VizTiffPage *b)
{
    return a->width == b->width && a->height == b->height && a->samples == b->samples && a->bits == b->bits &&
           a->number_format == b->number_format && a->is_planar == b->is_planar && a->has_palette == b->has_palette;
}

static bool add_sheet(Stack *stack, Sheet sheet)
{
    const VizTiffPage *first = &stack->page, *page = &sheet.page;
    if (!viz_tiff_describe_page(&stack->tiff, &sheet.page))
        return false;
    if (stack->page_count++ == 0) {
        stack->page = *page;
        stack->start = stack->end = (int64_t)stack->tiff.library->block_offset(stack->tiff.tiff, 0);
    }
    if (!are_alike(page, first))
        return viz_fail(stack->tiff.world,
                        "it has %u x %u pixels of %d x %d bits, and is not like the first, with %u x %u of %d x %d",
                        page->width, page->height, page->samples, page->bits, first->width, first->height,
                        first->samples, first->bits);
    return viz_tiff_check_page(&stack->tiff, page, &stack->end) &&
           (viz_text_append(&stack->sheets, (const char *)&sheet, sizeof sheet) || viz_fail_memory(stack->tiff.world));
}

static bool survey_pages(Stack *stack)
{
    VizTiffFile *tiff = &stack->tiff;
    for (int64_t directory = 0;; directory++) {
        bool is_last = tiff->library->is_last_directory(tiff->tiff);
        int64_t plane = is_accessory(tiff) && (!is_last || stack->page_count) ? -1 : stack->page_count;
        if (stack->metadata.kind == VIZ_OME_TIFF)
            plane = viz_ome_plane(&stack->metadata, directory);
        if (plane >= 0 && !add_sheet(stack, (Sheet){.number = directory + 1, .plane = plane}))
            return viz_fail_within(tiff->world, "page %" PRId64, directory + 1);
        if (is_last)
            return true;
        tiff->error[0] = '\0';
        if (!tiff->library->next_directory(tiff->tiff))
            return viz_tiff_fail(tiff, "the stack is truncated or corrupt");
    }
}

/* Above 4 GB, ImageJ writes one directory, and all the pages' numbers after the first one's. So does MetaMorph, and so
 * may tifffile. */
static bool count_pages(Stack *stack)
{
    const VizTiffMetadata *metadata = &stack->metadata;
    if (metadata->kind == VIZ_PLAIN_TIFF || metadata->plane_count <= stack->page_count)
        return true;
    if (metadata->kind == VIZ_OME_TIFF || stack->page_count > 1 || stack->end < 0)
        return viz_fail(stack->tiff.world, "the stack is truncated: it has %" PRId64 " of its %" PRId64 " pages",
                        stack->page_count, metadata->plane_count);
    stack->page_count = metadata->plane_count;
    return true;
}

static int64_t plane_index(const VizTiffMetadata *metadata, int64_t plane, VizStackAxis axis)
{
    for (int i = 0; metadata->order[i] != axis; i++)
        plane /= metadata->sizes[metadata->order[i]];
    return plane % metadata->sizes[axis];
}

/* The channels, slices and frames that the file holds, which for OME may be a part of those that it describes. */
typedef struct {
    int64_t first[VIZ_STACK_AXES], sizes[VIZ_STACK_AXES];
} Box;

static Box box_of_planes(const Stack *stack)
{
    Box box;
    for (VizStackAxis axis = 0; axis < VIZ_STACK_AXES; axis++) {
        bool is_whole = stack->metadata.kind != VIZ_OME_TIFF;
        int64_t least = is_whole ? 0 : INT32_MAX, greatest = is_whole ? stack->metadata.sizes[axis] - 1 : 0;
        for (int64_t i = 0; !is_whole && i < sheet_count(stack); i++) {
            int64_t index = plane_index(&stack->metadata, sheets_of(stack)[i].plane, axis);
            least = index < least ? index : least;
            greatest = index > greatest ? index : greatest;
        }
        box.first[axis] = least;
        box.sizes[axis] = greatest - least + 1;
    }
    return box;
}

static int compare_planes(const void *a, const void *b)
{
    int64_t difference = ((const Sheet *)a)->plane - ((const Sheet *)b)->plane;
    return (difference > 0) - (difference < 0);
}

/* `order` has the fastest axis first. */
static bool sort_sheets(Stack *stack, const Box *box, const VizStackAxis order[VIZ_STACK_AXES])
{
    Sheet *sheets = sheets_of(stack);
    for (int64_t i = 0; i < sheet_count(stack); i++) {
        int64_t place = 0;
        for (int k = VIZ_STACK_AXES - 1; k >= 0; k--)
            place = place * box->sizes[order[k]] + plane_index(&stack->metadata, sheets[i].plane, order[k]) -
                    box->first[order[k]];
        sheets[i].plane = place;
        stack->end = place == i ? stack->end : -1;
    }
    qsort(sheets, (size_t)sheet_count(stack), sizeof *sheets, compare_planes);
    for (int64_t i = 0; i < sheet_count(stack); i++)
        if (sheets[i].plane != i)
            return viz_fail(stack->tiff.world, "its OME metadata gives one plane twice");
    return true;
}

/* Axes of size 1 do not count. */
static bool orders_agree(const Box *box, const VizStackAxis *a, const VizStackAxis *b)
{
    for (int i = 0, j = 0; i < VIZ_STACK_AXES; i++) {
        if (box->sizes[a[i]] == 1)
            continue;
        while (box->sizes[b[j]] == 1)
            j++;
        if (a[i] != b[j++])
            return false;
    }
    return true;
}

/* The components are a pixel's samples, or else the channels and, in a series of volumes, the frames. */
static bool describe_grid(Stack *stack, VizGrid *grid)
{
    static const VizStackAxis channels_first[] = {VIZ_CHANNEL, VIZ_FRAME, VIZ_SLICE},
                              slices_first[] = {VIZ_SLICE, VIZ_CHANNEL, VIZ_FRAME};
    const VizTiffPage *page = &stack->page;
    VizWorld *world = stack->tiff.world;
    *grid = (VizGrid){stack->page_count > 1 ? 3 : 2,
                      {page->width, page->height, stack->page_count},
                      page->samples,
                      page->is_planar ? 2 : 0};
    if (stack->metadata.kind == VIZ_PLAIN_TIFF)
        return true;
    Box box = box_of_planes(stack);
    int64_t channels = box.sizes[VIZ_CHANNEL], slices = box.sizes[VIZ_SLICE], frames = box.sizes[VIZ_FRAME];
    if ((double)channels * (double)slices * (double)frames != (double)stack->page_count)
        return stack->metadata.kind == VIZ_COUNTED_TIFF ||
               viz_fail(world,
                        "its %" PRId64 " planes do not fill its %" PRId64 " channels, %" PRId64 " slices and %" PRId64
                        " frames",
                        stack->page_count, channels, slices, frames);
    int64_t components = channels * (slices > 1 ? frames : 1);
    /* Where it can, this is the file's own order, so that the numbers need no sorting. */
    bool are_volumes_whole = slices > 1 && (channels == 1 || stack->metadata.order[0] == VIZ_SLICE);
    const VizStackAxis *order = are_volumes_whole ? slices_first : channels_first;
    bool is_in_order = orders_agree(&box, order, stack->metadata.order);
    if ((components > 1 && page->samples > 1) || (!is_in_order && sheet_count(stack) < stack->page_count))
        return viz_fail(world, "the hyperstack has more axes than x, y, z and one of components");
    if (components > 1) {
        grid->components = components;
        grid->axes_within_component = are_volumes_whole ? 3 : 2;
        grid->sizes[2] /= components;
        grid->dimension = grid->sizes[2] > 1 ? 3 : 2;
    }
    return sort_sheets(stack, &box, order);
}

typedef struct {
    VizTiffFile tiff;
    int64_t failed_page; /* its number, or 0 */
} Decoder;

typedef struct {
    const Stack *stack;
    VizArray *numbers;
    Decoder *decoders; /* one for each thread */
    int64_t parts;     /* of a page */
} Decoding;

static void decode_part(void *context, int64_t index, int thread)
{
    const Decoding *decoding = context;
    Decoder *decoder = &decoding->decoders[thread];
    const Sheet *sheet = &sheets_of(decoding->stack)[index / decoding->parts];
    int64_t first = decoding->numbers->length / decoding->stack->page_count * sheet->plane;
    if (!decoder->failed_page &&
        !(viz_tiff_turn_to(&decoder->tiff, &sheet->page) &&
          viz_tiff_decode_blocks(&decoder->tiff, &sheet->page, index % decoding->parts, decoding->parts,
                                 (char *)viz_element_at(decoding->numbers, first))))
        decoder->failed_page = sheet->number;
}

static bool report_first_failure(Decoder *decoders, int count)
{
    Decoder *first = NULL;
    for (int i = 0; i < count; i++)
        if (decoders[i].failed_page && (!first || decoders[i].failed_page < first->failed_page))
            first = &decoders[i];
    return !first || viz_tiff_fail(&first->tiff, "the data is truncated or corrupt") ||
           viz_fail_within(first->tiff.world, "page %" PRId64, first->failed_page);
}

static bool decode_pages(const Stack *stack, VizArray *numbers)
{
    VizWorld *world = stack->tiff.world;
    VizDevice *device = viz_device(world);
    if (!device)
        return false;
    int threads = device->thread_count;
    int64_t parts = threads > 1 ? 1 + (int64_t)TASKS_PER_THREAD * threads / stack->page_count : 1;
    Decoding decoding = {stack, numbers, calloc((size_t)threads, sizeof(Decoder)), parts};
    if (!decoding.decoders)
        return viz_fail_memory(world);
    bool ok = true;
    for (int i = 0; ok && i < threads; i++) {
        decoding.decoders[i].tiff = (VizTiffFile){.world = world, .file = stack->tiff.file};
        ok = viz_tiff_open(&decoding.decoders[i].tiff);
    }
    if (ok)
        viz_parallel_for(device, VIZ_IN_ORDER, 0, stack->page_count * parts, decode_part, &decoding);
    ok = ok && report_first_failure(decoding.decoders, threads);
    for (int i = 0; i < threads; i++)
        viz_tiff_close(&decoding.decoders[i].tiff);
    free(decoding.decoders);
    return ok;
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
    if (numbers && decode_pages(stack, numbers))
        return numbers;
    viz_array_release(numbers);
    return NULL;
}

/* Colours of 16 bits become bytes, unless their writer stored bytes. */
static bool apply_palette(Stack *stack, const VizTiffPage *page, const VizArray *indices, VizArray *colours,
                          int64_t first, int64_t end)
{
    const uint16_t *palette[3] = {0};
    if (viz_tiff_turn_to(&stack->tiff, page))
        stack->tiff.library->get(stack->tiff.tiff, TIFFTAG_COLORMAP, &palette[0], &palette[1], &palette[2]);
    if (!palette[0] || !palette[1] || !palette[2])
        return viz_fail(stack->tiff.world, "its palette is missing");
    int shift = 0;
    for (int i = 0; i < 3 << page->bits; i++)
        shift = palette[i % 3][i / 3] > UINT8_MAX ? 8 : shift;
    for (int64_t i = 3 * first; i < 3 * end && i < colours->length; i++)
        ((uint8_t *)colours->data)[i] =
            palette[i % 3][viz_sample_load(indices->data, page->type, i / 3).integer] >> shift;
    return true;
}

/* Consumes `indices`, or passes on its failure. The last directory's palette also serves the pages that have none. */
static VizArray *colours_of(Stack *stack, VizArray *indices)
{
    VizArray *colours = indices ? viz_new_numbers(stack->tiff.world, VIZ_UINT8, 3 * indices->length) : NULL;
    for (int64_t i = 0; colours && i < sheet_count(stack); i++) {
        int64_t pixels = indices->length / stack->page_count;
        int64_t end = i + 1 < sheet_count(stack) ? (i + 1) * pixels : indices->length;
        if (!apply_palette(stack, &sheets_of(stack)[i].page, indices, colours, i * pixels, end)) {
            viz_array_release(colours);
            colours = NULL;
        }
    }
    viz_array_release(indices);
    return colours;
}

static bool read_stack(Stack *stack, const VizWanted *wanted, VizContents *contents)
{
    VizWorld *world = stack->tiff.world;
    VizGrid grid;
    int64_t count;
    if (!viz_tiff_open(&stack->tiff) || !viz_tiff_read_metadata(&stack->tiff, &stack->metadata) ||
        !survey_pages(stack) || !count_pages(stack) || !describe_grid(stack, &grid) ||
        !viz_count_grid(world, &grid, &count))
        return false;
    for (int axis = 0; axis < 3; axis++)
        contents->orientation.to_world[axis][axis] = stack->metadata.spacing[axis];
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
    viz_text_free(&stack.sheets);
    viz_text_free(&stack.metadata.runs);
    return ok;
}

const VizFormat viz_tiff_format = {.extension = ".tif",
                                   .other_extensions = {".tiff"},
                                   .recognises = recognises,
                                   .read = read_tiff,
                                   .accepts = viz_accepts_grid,
                                   .writes_in_parts = true,
                                   .write = viz_tiff_write};
