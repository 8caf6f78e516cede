/* Messages between the viewer's two processes. The server owns the socket and the compiler; the engine runs the
 * program, so a crash there costs one picture. */
#pragma once
#include "viewer/texts.h"

/* The engine's end of their socket. */
enum { ENGINE_DESCRIPTOR = 3 };

/* A request's bytes are the path of the program's library, a zero, and the page's JSON. Each but a cancel gets one
 * answer, whose tag is an HTTP status. */
typedef enum { REQUEST_DESCRIBE, REQUEST_SHOW, REQUEST_CANCEL } RequestKind;

typedef enum {
    STATUS_OK = 200,
    STATUS_HELP_SHOWN = 204,
    STATUS_MOVED = 307,
    STATUS_BAD_REQUEST = 400,
    STATUS_FORBIDDEN = 403,
    STATUS_NOT_FOUND = 404,
    STATUS_WRONG_METHOD = 405,
    STATUS_CANCELLED = 409,
    STATUS_NO_LENGTH = 411,
    STATUS_TOO_LARGE = 413,
    STATUS_PROGRAM_FAILED = 422,
} Status;

typedef struct {
    int tag;
    VizText body; /* a received one is followed by a zero */
} Message;

/* False if the other process has gone. */
bool send_message(int socket, const Message *message);
bool receive_message(int socket, Message *message);
