/* An answer for the page: the length of its head in 4 bytes, the head in JSON, and arrays, each at a multiple of 4
 * bytes. The head's `blocks` gives each array's type, count, and offset from the first. Numbers are little-endian. */
#pragma once
#include "viewer/wire.h"
#include <cjson/cJSON.h>

typedef struct {
    cJSON *head;
    VizText blocks;
} Reply;

Reply new_reply(void);
void free_reply(Reply *reply);
/* Room for an array of VIZ_UINT8, VIZ_UINT32 or VIZ_FLOAT, which lasts until the next is added. */
void *add_block(Reply *reply, const char *name, VizSampleType type, int64_t count);
/* It frees the reply. */
Message reply_message(Reply *reply);

void add_numbers(cJSON *object, const char *name, const double *numbers, int count);
/* Members of an object that may be NULL. A missing string is "", and a number is brought within its bounds. */
const char *json_string(const cJSON *object, const char *name);
int64_t json_integer(const cJSON *object, const char *name, int64_t least, int64_t most, int64_t usual);
