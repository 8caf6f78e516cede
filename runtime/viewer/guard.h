/* Who may use the server: a page from its own address, on this machine or through a tunnel, that knows the token. */
#pragma once
#include <civetweb.h>
#include <stdbool.h>

enum { TOKEN_LENGTH = 32 };

/* False, with errno set, if the system has no random numbers. */
bool make_token(char token[TOKEN_LENGTH + 1]);

/* What follows "/TOKEN" in the path; or NULL, with the reason for refusing the request. */
const char *admit(const struct mg_connection *connection, const char *token, const char **reason);
