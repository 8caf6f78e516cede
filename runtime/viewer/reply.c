#include "viewer/reply.h"
#include "io/words.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 4 };

Reply new_reply(void)
{
    Reply reply = {.head = allocated(cJSON_CreateObject())};
    cJSON_AddObjectToObject(reply.head, "blocks");
    return reply;
}

void free_reply(Reply *reply)
{
    cJSON_Delete(reply->head);
    viz_text_free(&reply->blocks);
}

static void pad(VizText *text)
{
    append(text, "   ", -text->length % ALIGNMENT);
}

void *add_block(Reply *reply, const char *name, VizSampleType type, int64_t count)
{
    pad(&reply->blocks);
    cJSON *block = cJSON_AddObjectToObject(cJSON_GetObjectItem(reply->head, "blocks"), name);
    cJSON_AddStringToObject(block, "type", viz_type_name(type));
    cJSON_AddNumberToObject(block, "offset", (double)reply->blocks.length);
    cJSON_AddNumberToObject(block, "count", (double)count);
    return extend(&reply->blocks, (size_t)count * viz_sample_bytes(type));
}

Message reply_message(Reply *reply)
{
    Message message = {.tag = STATUS_OK};
    char *head = allocated(cJSON_PrintUnformatted(reply->head));
    uint32_t length = (uint32_t)strlen(head);
    append(&message.body, &length, sizeof length);
    append(&message.body, head, length);
    pad(&message.body);
    append(&message.body, reply->blocks.bytes, reply->blocks.length);
    free(head);
    free_reply(reply);
    return message;
}

void add_numbers(cJSON *object, const char *name, const double *numbers, int count)
{
    cJSON_AddItemToObject(object, name, cJSON_CreateDoubleArray(numbers, count));
}

const char *json_string(const cJSON *object, const char *name)
{
    const char *text = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, name));
    return text ? text : "";
}

int64_t json_integer(const cJSON *object, const char *name, int64_t least, int64_t most, int64_t usual)
{
    const cJSON *item = cJSON_GetObjectItemCaseSensitive(object, name);
    return cJSON_IsNumber(item) ? (int64_t)fmax((double)least, fmin((double)most, item->valuedouble)) : usual;
}
