#include "viewer/wire.h"
#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

typedef struct {
    int64_t tag, length;
} Header;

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
