#include "viewer/wire.h"
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

typedef struct {
    int64_t tag, length;
} Header;

void *allocated(void *memory)
{
    if (!memory) {
        fputs("vizc: error: out of memory\n", stderr);
        _exit(EXIT_FAILURE);
    }
    return memory;
}

void *extend(VizText *text, size_t length)
{
    if (!text->bytes || text->length + length > text->capacity) {
        text->capacity = 2 * text->length + length + 1;
        text->bytes = allocated(realloc(text->bytes, text->capacity));
    }
    text->length += length;
    return text->bytes + text->length - length;
}

void append(VizText *text, const void *bytes, size_t length)
{
    if (length > 0)
        memcpy(extend(text, length), bytes, length);
}

char *terminated(VizText *text)
{
    append(text, "", 1);
    text->length--;
    return text->bytes;
}

Message text_message(int tag, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return (Message){tag, {allocated(length < 0 ? NULL : text), (size_t)length, (size_t)length + 1}};
}

static bool transfer(int socket, char *bytes, size_t length, bool sends)
{
    for (ssize_t count; length > 0; bytes += count, length -= (size_t)count) {
        count = TEMP_FAILURE_RETRY(sends ? send(socket, bytes, length, MSG_NOSIGNAL) : recv(socket, bytes, length, 0));
        if (count <= 0)
            return false;
    }
    return true;
}

bool send_message(int socket, const Message *message)
{
    Header header = {message->tag, (int64_t)message->body.length};
    return transfer(socket, (char *)&header, sizeof header, true) &&
           transfer(socket, message->body.bytes, message->body.length, true);
}

bool receive_message(int socket, Message *message)
{
    Header header;
    *message = (Message){0};
    if (!transfer(socket, (char *)&header, sizeof header, false))
        return false;
    message->tag = (int)header.tag;
    if (!transfer(socket, extend(&message->body, (size_t)header.length), (size_t)header.length, false)) {
        viz_text_free(&message->body);
        return false;
    }
    terminated(&message->body);
    return true;
}
