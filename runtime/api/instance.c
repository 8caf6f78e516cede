#include "viz/instance.h"
#include "api/inputs.h"
#include "api/lend.h"
#include "device/machine.h"
#include <fenv.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PRINTED_BYTES = 4096, LONGEST_CHARACTER = 4 };

struct VizInstance {
    VizWorld *world;
    bool is_initialised, is_verbose;
    VizViewing viewing;
    bool (*printer)(void *, char *);
    void *printer_data;

    bool is_busy; /* a call is under way, so any other comes from a callback */
    fenv_t host_environment;
    char errors[2 * VIZ_ERROR_BYTES]; /* reporting that memory ran out must need none */
};

/* Adds a line to the pending errors, as far as there is room, and returns false. */
static bool report(VizInstance *instance, const char *context, const char *message)
{
    size_t length = strlen(instance->errors);
    snprintf(instance->errors + length, sizeof instance->errors - length, "%s%s%s", length ? "\n" : "", context,
             message);
    return false;
}

static bool is_idle(VizInstance *instance)
{
    return instance && (!instance->is_busy || report(instance, "", "a callback may only cancel or query its world"));
}

/* A simulation may trap on NaN or round otherwise, and a program needs IEEE's defaults. */
static bool enter(VizInstance *instance)
{
    instance->is_busy = true;
    fegetenv(&instance->host_environment);
    fesetenv(FE_DFL_ENV);
    return true;
}

static bool leave(VizInstance *instance, bool succeeded)
{
    fesetenv(&instance->host_environment);
    instance->is_busy = false;
    return succeeded || report(instance, "", viz_world_error(instance->world));
}

static bool is_initialised(VizInstance *instance)
{
    return is_idle(instance) &&
           (instance->is_initialised || report(instance, "", "the world is not initialised: call init_world first"));
}

/* After true, the call must leave. */
static bool enter_if_usable(VizInstance *instance)
{
    if (!is_initialised(instance))
        return false;
    if (instance->world->stage == VIZ_WORLD_FAILED)
        return report(instance, "the world must be reset, since it failed: ", viz_world_error(instance->world));
    return enter(instance);
}

/* The callback takes terminated text, so it gets copies, which are cut between characters. */
static bool print_text(void *data, const char *text, size_t length)
{
    const VizInstance *instance = data;
    if (!instance->printer)
        return fwrite(text, 1, length, stdout) == length;
    char piece[PRINTED_BYTES + 1];
    for (size_t count; length > 0; text += count, length -= count) {
        count = length < PRINTED_BYTES ? length : PRINTED_BYTES;
        while (count < length && count > PRINTED_BYTES - LONGEST_CHARACTER && (text[count] & 0xC0) == 0x80)
            count--;
        memcpy(piece, text, count);
        piece[count] = '\0';
        if (instance->printer)
            instance->printer(instance->printer_data, piece);
    }
    return true;
}

VizInstance *viz_instance_new(const VizProgram *program)
{
    VizInstance *instance = calloc(1, sizeof *instance);
    if (!instance)
        return NULL;
    enter(instance);
    instance->world = viz_world_new(program);
    leave(instance, true);
    if (!instance->world) {
        free(instance);
        return NULL;
    }
    viz_world_set_printer(instance->world, print_text, instance);
    return instance;
}

bool viz_instance_init(VizInstance *instance)
{
    if (!is_idle(instance))
        return false;
    if (instance->is_initialised)
        return report(instance, "", "the world is already initialised");
    instance->is_initialised = true;
    return enter(instance) && leave(instance, viz_world_connect(instance->world));
}

void viz_instance_free(VizInstance *instance)
{
    if (is_idle(instance)) {
        viz_world_free(instance->world);
        free(instance);
    }
}

bool viz_instance_has_errors(const VizInstance *instance)
{
    return !instance || instance->errors[0];
}

char *viz_instance_take_errors(VizInstance *instance)
{
    char *errors = strdup(instance ? instance->errors : "there is no world");
    if (errors && instance)
        instance->errors[0] = '\0';
    return errors;
}

bool viz_instance_set_threads(VizInstance *instance, uint32_t count)
{
    if (!is_idle(instance))
        return false;
    viz_world_set_threads(instance->world, count < INT_MAX ? (int)count : INT_MAX);
    return true;
}

bool viz_instance_set_memory(VizInstance *instance, int64_t bytes)
{
    if (!is_idle(instance))
        return false;
    viz_world_set_memory(instance->world, bytes);
    return true;
}

bool viz_instance_set_communicator(VizInstance *instance, const void *communicator)
{
    return enter_if_usable(instance) && leave(instance, viz_world_set_communicator(instance->world, communicator));
}

uint32_t viz_instance_threads(const VizInstance *instance)
{
    int count = instance ? instance->world->thread_count : 0;
    return count ? (uint32_t)count : viz_instance_cores(instance);
}

uint32_t viz_instance_cores(const VizInstance *instance)
{
    return instance ? (uint32_t)viz_machine_cpus() : 0;
}

void viz_instance_set_verbose(VizInstance *instance, bool is_verbose)
{
    if (instance)
        instance->is_verbose = is_verbose;
}

bool viz_instance_is_verbose(const VizInstance *instance)
{
    return instance && instance->is_verbose;
}

bool viz_instance_set_printer(VizInstance *instance, bool (*printer)(void *, char *), void *data)
{
    if (!is_idle(instance))
        return false;
    instance->printer = printer;
    instance->printer_data = data;
    return true;
}

bool viz_instance_set_progress(VizInstance *instance, VizProgressCallback *callback, void *data)
{
    if (!is_idle(instance))
        return false;
    viz_world_set_progress(instance->world, callback, data);
    return true;
}

bool viz_instance_set_value(VizInstance *instance, int input, const void *values)
{
    return enter_if_usable(instance) && leave(instance, viz_world_set_stored(instance->world, input, values));
}

void viz_instance_get_value(VizInstance *instance, int input, void *values)
{
    if (enter_if_usable(instance))
        leave(instance, viz_world_get_stored(instance->world, input, values));
}

bool viz_instance_set_file(VizInstance *instance, int input, const char *path)
{
    return enter_if_usable(instance) && leave(instance, viz_world_set_file(instance->world, input, path));
}

bool viz_instance_set_nrrd(VizInstance *instance, int input, const void *nrrd)
{
    return enter_if_usable(instance) && leave(instance, viz_world_set_nrrd(instance->world, input, nrrd));
}

bool viz_instance_copy(VizInstance *instance, int input, const VizData *data)
{
    return enter_if_usable(instance) && leave(instance, viz_world_copy(instance->world, input, data));
}

bool viz_instance_borrow(VizInstance *instance, int input, const VizData *data)
{
    return enter_if_usable(instance) && leave(instance, viz_world_borrow(instance->world, input, data));
}

bool viz_instance_copy_mesh(VizInstance *instance, int input, const VizMeshData *data)
{
    return enter_if_usable(instance) && leave(instance, viz_world_copy_mesh(instance->world, input, data));
}

bool viz_instance_borrow_mesh(VizInstance *instance, int input, const VizMeshData *data)
{
    return enter_if_usable(instance) && leave(instance, viz_world_borrow_mesh(instance->world, input, data));
}

bool viz_instance_set_up(VizInstance *instance)
{
    return enter_if_usable(instance) && leave(instance, viz_world_set_up(instance->world));
}

static bool run_and_maybe_finish(VizWorld *world, int64_t limit, int64_t *steps)
{
    return world->stage == VIZ_WORLD_FINISHED ||
           (viz_world_run(world, limit, steps) && (viz_world_census(world).active > 0 || viz_world_finish(world)));
}

uint32_t viz_instance_run(VizInstance *instance, uint32_t limit)
{
    int64_t steps = 0;
    if (!enter_if_usable(instance) || !leave(instance, run_and_maybe_finish(instance->world, limit, &steps)))
        return 0;
    return steps < UINT32_MAX ? (uint32_t)steps : UINT32_MAX;
}

bool viz_instance_finish(VizInstance *instance)
{
    return enter_if_usable(instance) &&
           leave(instance, instance->world->stage == VIZ_WORLD_FINISHED || viz_world_finish(instance->world));
}

bool viz_instance_reset(VizInstance *instance)
{
    return is_initialised(instance) && enter(instance) && leave(instance, viz_world_reset(instance->world));
}

void viz_instance_cancel(VizInstance *instance)
{
    if (instance)
        viz_world_cancel(instance->world);
}

uint32_t viz_instance_count(VizInstance *instance, bool active, bool stable)
{
    VizStrandCensus census = instance ? viz_world_census(instance->world) : (VizStrandCensus){0};
    return (uint32_t)((active ? census.active : 0) + (stable ? census.stable : 0));
}

bool viz_instance_get_nrrd(VizInstance *instance, int output, bool snapshot, void *spans, void *nrrd)
{
    return enter_if_usable(instance) &&
           leave(instance, viz_world_fill_nrrds(instance->world, output, snapshot, spans, nrrd));
}

bool viz_instance_view_on_device(VizInstance *instance, bool on_device)
{
    if (!is_idle(instance))
        return false;
    if (on_device && !instance->world->program->adapter)
        return report(instance, "",
                      "outputs cannot be on a device, since the program was not built with --target=cuda");
    instance->viewing.on_device = on_device;
    return true;
}

bool viz_instance_view_blocks(VizInstance *instance, bool in_blocks)
{
    if (!is_idle(instance))
        return false;
    instance->viewing.in_blocks = in_blocks;
    return true;
}

bool viz_instance_view(VizInstance *instance, int output, bool snapshot, VizData *spans, VizData *data)
{
    /* A view that failed can then be released like any other. */
    if (spans)
        *spans = (VizData){0};
    if (data)
        *data = (VizData){0};
    return enter_if_usable(instance) &&
           leave(instance, viz_world_lend(instance->world, output, snapshot, instance->viewing, spans, data));
}

bool viz_instance_view_mesh(VizInstance *instance, int output, VizMeshData *data)
{
    if (data)
        *data = (VizMeshData){0};
    return enter_if_usable(instance) &&
           leave(instance, viz_world_lend_mesh(instance->world, output, instance->viewing.on_device, data));
}
