#include "viewer/session.h"
#include "app/command.h"
#include "app/values.h"
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PRINTED_BYTES = 1 << 16 };

void session_set_cancelled(Session *session, bool is_cancelled)
{
    session->is_cancelled = is_cancelled;
    if (session->world)
        session->world->is_cancelled = is_cancelled;
}

/* A world that is new, or has been reset, has not heard of a cancellation. */
static void use_world(Session *session, VizWorld *world)
{
    pthread_mutex_lock(&session->lock);
    session->world = world;
    session_set_cancelled(session, session->is_cancelled);
    pthread_mutex_unlock(&session->lock);
}

const char *session_error(const Session *session)
{
    return session->world ? viz_world_error(session->world) : session->failure;
}

cJSON *spell_scalar(VizWorld *world, const VizPort *port, VizScalar value)
{
    char word[VIZ_DECIMAL_BYTES];
    const char *text = viz_spell_scalar(world, port, value, word);
    return allocated(cJSON_CreateString(allocated((char *)text)));
}

cJSON *spell_inputs(VizWorld *world)
{
    cJSON *settings = allocated(cJSON_CreateObject());
    for (int i = 0; i < world->program->input_count; i++) {
        const VizPort *port = &world->program->inputs[i];
        cJSON *words = port->kind == VIZ_VALUE ? cJSON_AddArrayToObject(settings, port->name) : NULL;
        for (int k = 0; words && k < port->width; k++)
            cJSON_AddItemToArray(words, spell_scalar(world, port, viz_world_input(world, i)[k]));
    }
    return settings;
}

static bool keep_printed(void *data, const char *text, size_t length)
{
    VizText *printed = data;
    size_t skipped = length > MOST_PRINTED_BYTES ? length - MOST_PRINTED_BYTES : 0;
    append(printed, text + skipped, length - skipped);
    if (printed->length > 2 * (size_t)MOST_PRINTED_BYTES) {
        memmove(printed->bytes, printed->bytes + printed->length - MOST_PRINTED_BYTES, MOST_PRINTED_BYTES);
        printed->length = MOST_PRINTED_BYTES;
    }
    return true;
}

static void forget_run(Session *session)
{
    cJSON_Delete(session->settings);
    session->settings = NULL;
}

static void close_program(Session *session)
{
    VizWorld *world = session->world;
    use_world(session, NULL);
    viz_world_free(world);
    forget_run(session);
    viz_free_options(&session->options);
    cJSON_Delete(session->defaults);
    cJSON_Delete(session->given);
    free(session->library);
    session->options = (VizOptions){0};
    session->defaults = session->given = NULL;
    session->library = NULL;
}

static VizPort positions_of(const VizProgram *program)
{
    static const char *const type_names[] = {[2] = "vec2", [3] = "vec3"};
    const VizStrandType *strand = program->strand;
    if (!strand || strand->position_dimension < 2)
        return (VizPort){0};
    for (int i = 0; i < program->output_count; i++)
        if (strcmp(program->outputs[i].name, "pos") == 0)
            return (VizPort){0};
    return (VizPort){.name = "pos",
                     .type_name = type_names[strand->position_dimension],
                     .scalar = VIZ_REAL,
                     .stored = program->real_type,
                     .width = strand->position_dimension,
                     .rank = 1,
                     .shape = &strand->position_dimension,
                     .in_strands = true,
                     .first = strand->position_column};
}

/* The library has a copy of the runtime too. The two can share a world, since the runtime has no state of its own. */
static const VizProgram *load_program(Session *session, const char *library)
{
    void *handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);
    const VizProgram *const *program = handle ? dlsym(handle, "viz_viewed_program") : NULL;
    if (!program)
        snprintf(session->failure, sizeof session->failure, "%s", dlerror());
    return program ? *program : NULL;
}

bool session_open(Session *session, const char *library)
{
    bool is_same = session->library && strcmp(session->library, library) == 0;
    if (is_same && !shelf_is_stale(&session->shelf))
        return true;
    const VizProgram *program = is_same ? session->world->program : NULL;
    close_program(session);
    program = program ? program : load_program(session, library);
    if (!program)
        return false;
    VizWorld *world = allocated(viz_world_new(program));
    use_world(session, world);
    shelf_serve(&session->shelf, world);
    if (world->stage == VIZ_WORLD_FAILED)
        return false;
    session->defaults = spell_inputs(world);
    if (!viz_parse_options(world, session->argc, session->argv, &session->options))
        return false;
    session->given = spell_inputs(world);
    session->positions = positions_of(program);
    world->temporary = &session->temporary;
    viz_world_set_printer(world, keep_printed, &session->printed);
    viz_apply_options(world, &session->options);
    session->shelf.loads_inputs = true;
    bool ok = session->options.help || viz_read_input_files(world, &session->options);
    session->shelf.loads_inputs = false;
    session->library = ok ? allocated(strdup(library)) : NULL;
    return ok;
}

bool is_settable(const VizProgram *program, const VizPort *port)
{
    for (int i = 0; port->scalar == VIZ_STRING && i < program->site_count; i++)
        if (program->sites[i].kind == VIZ_FAULT_FILE)
            return false;
    return port->kind == VIZ_VALUE;
}

static bool is_list_of_words(const cJSON *list, int count)
{
    if (!cJSON_IsArray(list))
        return false;
    for (const cJSON *word = list->child; word; word = word->next, count--)
        if (!cJSON_IsString(word))
            return false;
    return count == 0;
}

Status session_check_settings(Session *session, const cJSON *settings)
{
    const VizProgram *program = session->world->program;
    for (const cJSON *setting = settings ? settings->child : NULL; setting; setting = setting->next) {
        const VizPort *port = program->inputs, *end = port + program->input_count;
        while (port < end && strcmp(port->name, setting->string) != 0)
            port++;
        if (port == end || !is_settable(program, port)) {
            viz_fail(session->world, "'%s' is not an input that the page may set", setting->string);
            return STATUS_FORBIDDEN;
        }
        if (!is_list_of_words(setting, port->width)) {
            viz_fail(session->world, "'%s' takes a list of %d strings", port->name, port->width);
            return STATUS_BAD_REQUEST;
        }
    }
    return STATUS_OK;
}

static bool set_input(Session *session, int input, const cJSON *settings)
{
    const VizPort *port = &session->world->program->inputs[input];
    const cJSON *list = cJSON_GetObjectItemCaseSensitive(settings, port->name);
    list = list ? list : cJSON_GetObjectItemCaseSensitive(session->given, port->name);
    VizText words = {0};
    for (const cJSON *word = list->child; word; word = word->next)
        append(&words, &word->valuestring, sizeof word->valuestring);
    bool ok = viz_set_from_words(session->world, input, (char **)words.bytes) ||
              viz_fail_within(session->world, "%s (%s)", port->name, port->type_name);
    viz_text_free(&words);
    return ok;
}

static bool start_run(Session *session, const cJSON *settings)
{
    VizWorld *world = session->world;
    forget_run(session);
    session->steps = 0;
    session->printed.length = 0;
    bool ok = viz_world_reset(world);
    use_world(session, world);
    for (int i = 0; ok && i < world->program->input_count; i++)
        ok = world->program->inputs[i].kind != VIZ_VALUE || set_input(session, i, settings);
    shelf_begin_run(&session->shelf);
    if (!ok || !viz_world_set_up(world))
        return false;
    shelf_trim(&session->shelf);
    session->has_ended = viz_world_census(world).active == 0;
    session->settings = allocated(cJSON_Duplicate(settings, true));
    return true;
}

static bool can_go_on(const Session *session, const cJSON *settings, int64_t steps)
{
    VizWorldStage stage = session->world->stage;
    bool is_there = session->has_ended || steps == session->steps;
    return session->settings && cJSON_Compare(session->settings, settings, true) && steps >= session->steps &&
           (stage == VIZ_WORLD_SET_UP || (stage == VIZ_WORLD_FINISHED && is_there));
}

bool session_run(Session *session, const cJSON *settings, int64_t steps, bool needs_main)
{
    VizWorld *world = session->world;
    int64_t limit = session->options.limit ? session->options.limit : ALL_STEPS, taken;
    steps = steps < limit ? steps : limit;
    static const cJSON none = {.type = cJSON_Object};
    settings = settings ? settings : &none;
    if (!can_go_on(session, settings, steps) && !start_run(session, settings))
        return false;
    if (!session->has_ended && steps > session->steps) {
        if (!viz_world_run(world, steps == ALL_STEPS ? 0 : steps - session->steps, &taken))
            return false;
        session->steps += taken;
        session->has_ended = viz_world_census(world).active == 0 || session->steps >= limit;
    }
    return world->stage == VIZ_WORLD_FINISHED || !(session->has_ended || needs_main) || viz_world_finish(world);
}
