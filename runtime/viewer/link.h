/* The server's end of the engine, which it starts when it is first needed and again after a crash. */
#pragma once
#include "viewer/wire.h"

/* The engine is `arguments[0]`, run with those arguments. */
void link_open(char **arguments);
/* Ends the engine. Later requests count as cancelled. */
void link_close(void);

/* Cancels all earlier requests, and waits for the answer. Any thread may call these. */
Message link_ask(RequestKind kind, const char *library, const char *json);
void link_cancel(void);
