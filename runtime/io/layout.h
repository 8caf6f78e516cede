/* How a file lays out an array. A function that returns false or NULL has left a message. */
#pragma once
#include "data/array.h"

/* What a header declares of an array. */
typedef struct {
    VizSampleType type;
    int64_t width, length; /* their product fits */
} VizLayout;

enum { VIZ_MOST_COMPONENTS = 1 << 16 };
/* Whether a file with `most_numbers` could hold it. */
bool viz_check_layout(VizWorld *world, VizLayout layout, double most_numbers);
/* An array for such numbers, if that is so, and the machine has room. */
VizArray *viz_declared_array(VizWorld *world, VizLayout layout, double most_numbers);

/* Copies between the machine's byte order and the given one. `to` may be `from` or before it, and neither need be
 * aligned. */
void viz_copy_in_order(void *to, const void *from, VizSampleType type, size_t count, bool is_big_endian);
enum { VIZ_IS_BIG_ENDIAN = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ };
