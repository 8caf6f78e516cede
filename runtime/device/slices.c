#include "device/slices.h"

#include "device/device.h"

#include <string.h>

/* What precedes the elements of a growable slice. */
typedef struct VizSliceHeader {
    struct VizSliceHeader *next_replaced;
    size_t bytes;   /* of the allocation, if a column owns it */
    int32_t length; /* of the longest slice that shares the memory */
    int32_t capacity;
} Header;

enum { LEAST_GROWTH = 4, READABLE_MARGIN = 16 };

static Header *header_of(VizSlice slice)
{
    return (Header *)slice.data - 1;
}

static int32_t capacity_for(int64_t wanted)
{
    return wanted < INT32_MAX ? (int32_t)wanted : INT32_MAX;
}

static size_t bytes_for(int32_t capacity, size_t element_bytes)
{
    return sizeof(Header) + (size_t)capacity * element_bytes + READABLE_MARGIN;
}

static VizSlice copy_into(Header *header, int32_t capacity, VizSlice slice, size_t element_bytes)
{
    *header = (Header){.bytes = bytes_for(capacity, element_bytes), .length = slice.length, .capacity = capacity};
    if (slice.data)
        memcpy(header + 1, slice.data, (size_t)slice.length * element_bytes);
    return (VizSlice){.data = header + 1, .length = slice.length, .growable = 1};
}

static bool grows_in_place(VizSlice slice, int64_t length)
{
    return slice.growable && header_of(slice)->length == slice.length && length <= header_of(slice)->capacity;
}

bool viz_slice_append(VizWorker *worker, VizSlice *slice, const void *elements, int32_t count, size_t element_bytes)
{
    if (count <= 0)
        return true;
    int64_t length = (int64_t)slice->length + count;
    if (!grows_in_place(*slice, length)) {
        if (length > INT32_MAX)
            return false;
        int32_t capacity = capacity_for(2 * length + LEAST_GROWTH);
        Header *header = viz_scratch_allocate(&worker->scratch, bytes_for(capacity, element_bytes));
        if (!header)
            return false;
        *slice = copy_into(header, capacity, *slice, element_bytes);
    }
    memcpy((char *)slice->data + (size_t)slice->length * element_bytes, elements, (size_t)count * element_bytes);
    slice->length = header_of(*slice)->length = (int32_t)length;
    return true;
}

bool viz_slice_own(VizWorker *worker, VizSlice *slice, size_t element_bytes)
{
    Header *header =
        slice->length < 0 ? NULL : viz_scratch_allocate(&worker->scratch, bytes_for(slice->length, element_bytes));
    if (header)
        *slice = copy_into(header, slice->length, *slice, element_bytes);
    return header;
}

bool viz_slice_keep(VizWorker *worker, VizSlice *home, VizSlice value, size_t element_bytes)
{
    if (value.data == home->data) {
        home->length = value.length;
        return true;
    }
    VizSlice kept = {0};
    if (value.length > 0) {
        /* Many sequences are stored just once, so only a second store leaves room to grow. */
        int64_t room = home->data ? value.length / 2 + LEAST_GROWTH : 0;
        int32_t capacity = capacity_for(value.length + room);
        Header *header = viz_budget_allocate(&worker->device->budget, bytes_for(capacity, element_bytes));
        if (!header)
            return false;
        kept = copy_into(header, capacity, value, element_bytes);
    }
    if (home->data) {
        header_of(*home)->next_replaced = worker->replaced;
        worker->replaced = header_of(*home);
    }
    *home = kept;
    return true;
}

void viz_slice_free(VizBudget *budget, VizSlice *home)
{
    if (home->data)
        viz_budget_free(budget, header_of(*home), header_of(*home)->bytes);
    *home = (VizSlice){0};
}

void viz_free_replaced_slices(VizWorker *worker)
{
    while (worker->replaced) {
        Header *header = worker->replaced;
        worker->replaced = header->next_replaced;
        viz_budget_free(&worker->device->budget, header, header->bytes);
    }
}
