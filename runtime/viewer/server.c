#include "viewer/server.h"
#include "viewer/builder.h"
#include "viewer/guard.h"
#include "viewer/link.h"
#include "viewer/page_files.h"
#include <cjson/cJSON.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_BODY_BYTES = 1 << 20 };

static struct {
    struct mg_context *context;
    char token[TOKEN_LENGTH + 1];
    char *const *command;
    int word_count;
} server;

static void respond(struct mg_connection *connection, int status, const char *type, const VizText *body,
                    const char *more_headers)
{
    mg_printf(connection,
              "HTTP/1.1 %d %s\r\n"
              "Content-Type: %s\r\n"
              "Content-Length: %zu\r\n"
              "Cache-Control: no-store\r\n"
              "Content-Security-Policy: default-src 'self'; base-uri 'none'; form-action 'none'; "
              "frame-ancestors 'none'\r\n"
              "Cross-Origin-Resource-Policy: same-origin\r\n"
              "Referrer-Policy: same-origin\r\n"
              "X-Content-Type-Options: nosniff\r\n"
              "%s\r\n",
              status, mg_get_response_code_text(connection, status), type, body->length, more_headers);
    if (body->length > 0)
        mg_write(connection, body->bytes, body->length);
}

/* What is left of the request's body is not read. */
static int refuse(struct mg_connection *connection, Status status, const char *reason)
{
    VizText text = formatted("%s\n", reason);
    mg_disable_connection_keep_alive(connection);
    respond(connection, (int)status, "text/plain; charset=utf-8", &text, "Connection: close\r\n");
    viz_text_free(&text);
    return (int)status;
}

static int send_state(struct mg_connection *connection)
{
    const char *known = mg_get_request_info(connection)->query_string;
    Build build = builder_state(known ? (int)strtol(known, NULL, 10) : -1);
    cJSON *state = allocated(cJSON_CreateObject());
    cJSON_AddNumberToObject(state, "revision", build.revision);
    cJSON_AddNumberToObject(state, "version", build.version);
    cJSON_AddBoolToObject(state, "isCompiling", build.is_compiling);
    cJSON_AddStringToObject(state, "errors", build.errors ? build.errors : "");
    cJSON_AddItemToObject(state, "command",
                          cJSON_CreateStringArray((const char *const *)server.command, server.word_count));
    char *json = allocated(cJSON_PrintUnformatted(state));
    respond(connection, STATUS_OK, "application/json", &(VizText){.bytes = json, .length = strlen(json)}, "");
    free(json);
    cJSON_Delete(state);
    free(build.errors);
    return STATUS_OK;
}

static int ask_engine(struct mg_connection *connection, RequestKind kind, const char *json)
{
    Build build = builder_state(-1);
    free(build.errors);
    Message answer = build.version ? link_ask(kind, build.library, json)
                                   : (Message){STATUS_PROGRAM_FAILED, formatted("the program has not compiled yet")};
    char version[64];
    snprintf(version, sizeof version, "Viz-Version: %d\r\n", build.version);
    respond(connection, answer.tag, answer.tag == STATUS_OK ? "application/octet-stream" : "text/plain; charset=utf-8",
            &answer.body, version);
    viz_text_free(&answer.body);
    return answer.tag;
}

static int take_post(struct mg_connection *connection, RequestKind kind)
{
    long long length = mg_get_request_info(connection)->content_length;
    if (length < 0 || mg_get_header(connection, "Transfer-Encoding"))
        return refuse(connection, STATUS_NO_LENGTH, "the request must give its length");
    if (length > MOST_BODY_BYTES)
        return refuse(connection, STATUS_TOO_LARGE, "the request is too large");
    VizText body = {0};
    int status = STATUS_OK;
    if (mg_read(connection, extend(&body, (size_t)length), (size_t)length) != length) {
        status = refuse(connection, STATUS_BAD_REQUEST, "the request is cut short");
    } else if (kind == REQUEST_CANCEL) {
        link_cancel();
        respond(connection, status, "text/plain", &(VizText){0}, "");
    } else {
        status = ask_engine(connection, kind, terminated(&body));
    }
    viz_text_free(&body);
    return status;
}

/* It answers every request itself, so CivetWeb serves no file and runs no script. */
static int take_request(struct mg_connection *connection)
{
    static const char *const posts[] = {
        [REQUEST_DESCRIBE] = "/describe", [REQUEST_SHOW] = "/show", [REQUEST_CANCEL] = "/cancel"};
    const char *reason, *path = admit(connection, server.token, &reason);
    if (!path)
        return refuse(connection, STATUS_FORBIDDEN, reason);
    const char *method = mg_get_request_info(connection)->request_method;
    for (RequestKind kind = REQUEST_DESCRIBE; kind <= REQUEST_CANCEL; kind++)
        if (strcmp(path, posts[kind]) == 0)
            return strcmp(method, "POST") == 0 ? take_post(connection, kind)
                                               : refuse(connection, STATUS_WRONG_METHOD, "this takes a POST");
    if (strcmp(method, "GET") != 0)
        return refuse(connection, STATUS_WRONG_METHOD, "this takes a GET");
    if (strcmp(path, "/state") == 0)
        return send_state(connection);
    if (!*path) {
        VizText location = formatted("Location: /%s/\r\n", server.token);
        respond(connection, STATUS_MOVED, "text/plain", &(VizText){0}, location.bytes);
        viz_text_free(&location);
        return STATUS_MOVED;
    }
    const PageFile *file = path[0] == '/' ? find_page_file(path[1] ? path + 1 : "index.html") : NULL;
    if (!file)
        return refuse(connection, STATUS_NOT_FOUND, "the viewer has no such file");
    respond(connection, STATUS_OK, file->type, &file->contents, "");
    return STATUS_OK;
}

static bool complain(const char *action, const char *subject)
{
    fprintf(stderr, "vizc: error: cannot %s %s: %s\n", action, subject, strerror(errno));
    return false;
}

bool server_start(int port, const char *page_folder, char *const *command, int word_count)
{
    server.command = command;
    server.word_count = word_count;
    if (!make_token(server.token))
        return complain("make", "a token");
    if (!read_page_files(page_folder))
        return complain("read", page_folder);
    char address[32];
    snprintf(address, sizeof address, "127.0.0.1:%d", port);
    /* A connection holds a thread, and a browser opens six for each page. */
    const char *options[] = {"listening_ports",
                             address,
                             "num_threads",
                             "32",
                             "enable_keep_alive",
                             "yes",
                             "keep_alive_timeout_ms",
                             "5000",
                             "request_timeout_ms",
                             "30000",
                             "tcp_nodelay",
                             "1",
                             NULL};
    mg_init_library(0);
    server.context = mg_start(&(struct mg_callbacks){.begin_request = take_request}, NULL, options);
    if (!server.context)
        fprintf(stderr, "vizc: error: cannot listen on %s; it may be in use, and --port can name another\n", address);
    return server.context;
}

void server_print_address(void)
{
    struct mg_server_port bound = {0};
    mg_get_server_ports(server.context, 1, &bound);
    printf("http://127.0.0.1:%d/%s/\n", bound.port, server.token);
    fflush(stdout);
    char host[HOST_NAME_MAX + 1] = "HOST";
    gethostname(host, sizeof host - 1);
    if (getenv("SSH_CONNECTION"))
        fprintf(stderr, "On your own machine, first run: ssh -C -N -L %d:127.0.0.1:%d %s\n", bound.port, bound.port,
                host);
    fputs("Open that address in a browser. Saving the source updates the page, and Ctrl-C stops the viewer.\n", stderr);
}
