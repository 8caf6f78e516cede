#include "viewer/guard.h"
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/random.h>

bool make_token(char token[TOKEN_LENGTH + 1])
{
    unsigned char bytes[TOKEN_LENGTH / 2];
    if (getrandom(bytes, sizeof bytes, 0) != sizeof bytes)
        return false;
    for (size_t i = 0; i < sizeof bytes; i++)
        snprintf(token + 2 * i, 3, "%02x", bytes[i]);
    return true;
}

/* Any other name may be one that a stranger's site has pointed at loopback. A tunnel may have any port. */
static bool is_loopback(const char *host)
{
    static const char *const names[] = {"127.0.0.1", "localhost", "[::1]"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        if (strncasecmp(host, names[i], strlen(names[i])) != 0)
            continue;
        const char *port = host + strlen(names[i]);
        return !*port || (*port == ':' && !port[1 + strspn(port + 1, "0123456789")]);
    }
    return false;
}

static bool is_own_origin(const char *origin, const char *host)
{
    static const char scheme[] = "http://";
    return strncmp(origin, scheme, strlen(scheme)) == 0 && strcasecmp(origin + strlen(scheme), host) == 0;
}

/* Its time does not tell how much of a guess was right. */
static bool starts_with_token(const char *path, const char *token)
{
    if (!path || path[0] != '/' || strnlen(path + 1, TOKEN_LENGTH) < TOKEN_LENGTH)
        return false;
    volatile int difference = 0;
    for (int i = 0; i < TOKEN_LENGTH; i++)
        difference |= path[1 + i] ^ token[i];
    return difference == 0;
}

const char *admit(const struct mg_connection *connection, const char *token, const char **reason)
{
    const char *host = mg_get_header(connection, "Host"), *origin = mg_get_header(connection, "Origin");
    const char *path = mg_get_request_info(connection)->local_uri_raw;
    if (!host || !is_loopback(host))
        *reason = "the viewer answers only as 127.0.0.1 or localhost";
    else if (origin && !is_own_origin(origin, host))
        *reason = "the request comes from another site";
    else if (!starts_with_token(path, token))
        *reason = "open the whole address that vizc view printed";
    else
        return path + 1 + TOKEN_LENGTH;
    return NULL;
}
