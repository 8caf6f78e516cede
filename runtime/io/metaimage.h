/* The parts of the MetaImage format, whose header is lines of `Key = value`. */
#pragma once
#include "io/grids.h"
#include "io/payload.h"

typedef struct {
    VizGrid grid;
    VizPayload payload; /* of all the data files together; its offset is HeaderSize, which is -1 for data at the end */
    int axis_count;     /* the file's own, which may pass 3 */
    int64_t sizes[VIZ_MAX_AXES];
    bool is_text;
    VizWord data_file;
} VizMetaHeader;

const char *viz_meta_type_name(VizSampleType type);
bool viz_meta_recognises(const VizFileStart *start);
/* Leaves `text` after the header's last line. False after a message. */
bool viz_meta_parse_header(VizScanner *text, VizMetaHeader *header, VizOrientation *orientation);
