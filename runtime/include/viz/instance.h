/* What a generated library's functions call. An instance is a world with the habits of Diderot's API: a separate step
 * that initialises it, errors that wait until they are fetched, and a `main` that follows the strands by itself.
 *
 * A generated header documents each call. Here, as in all the runtime, a bool result is true on success. Any call may
 * be given NULL for an instance, and fails. A `nrrd` is Teem's Nrrd. */
#pragma once
#include "viz/program.h"

typedef struct VizInstance VizInstance;

VizInstance *viz_instance_new(const VizProgram *program);
bool viz_instance_init(VizInstance *instance);
void viz_instance_free(VizInstance *instance);

bool viz_instance_has_errors(const VizInstance *instance);
char *viz_instance_take_errors(VizInstance *instance);

bool viz_instance_set_threads(VizInstance *instance, uint32_t count);
bool viz_instance_set_memory(VizInstance *instance, int64_t bytes);
bool viz_instance_set_communicator(VizInstance *instance, const void *communicator);
uint32_t viz_instance_threads(const VizInstance *instance);
uint32_t viz_instance_cores(const VizInstance *instance);
void viz_instance_set_verbose(VizInstance *instance, bool is_verbose);
bool viz_instance_is_verbose(const VizInstance *instance);
bool viz_instance_set_printer(VizInstance *instance, bool (*printer)(void *, char *), void *data);
bool viz_instance_set_progress(VizInstance *instance, VizProgressCallback *callback, void *data);

/* `values` are as many numbers of the input's stored type as it is wide, or as many pointers to strings. */
bool viz_instance_set_value(VizInstance *instance, int input, const void *values);
/* An image or a sequence gives a null pointer. */
void viz_instance_get_value(VizInstance *instance, int input, void *values);
bool viz_instance_set_file(VizInstance *instance, int input, const char *path);
bool viz_instance_set_nrrd(VizInstance *instance, int input, const void *nrrd);
bool viz_instance_copy(VizInstance *instance, int input, const VizData *data);
bool viz_instance_borrow(VizInstance *instance, int input, const VizData *data);
bool viz_instance_copy_mesh(VizInstance *instance, int input, const VizMeshData *data);
bool viz_instance_borrow_mesh(VizInstance *instance, int input, const VizMeshData *data);

bool viz_instance_set_up(VizInstance *instance);
uint32_t viz_instance_run(VizInstance *instance, uint32_t limit);
bool viz_instance_finish(VizInstance *instance);
bool viz_instance_reset(VizInstance *instance);
void viz_instance_cancel(VizInstance *instance);
uint32_t viz_instance_count(VizInstance *instance, bool active, bool stable);

/* `spans` is used only for a strand's dynamic sequence. */
bool viz_instance_get_nrrd(VizInstance *instance, int output, bool snapshot, void *spans, void *nrrd);
bool viz_instance_view(VizInstance *instance, int output, bool snapshot, VizData *spans, VizData *data);
bool viz_instance_view_mesh(VizInstance *instance, int output, VizMeshData *data);
/* Whether later views, but for those of strings, are of the accelerator's memory. */
bool viz_instance_view_on_device(VizInstance *instance, bool on_device);
/* Whether they are of this rank's block alone. */
bool viz_instance_view_blocks(VizInstance *instance, bool in_blocks);
/* Ends a view, on any thread, whether or not its instance still exists. */
void viz_data_release(VizData *data);
void viz_mesh_data_release(VizMeshData *data);
/* Likewise at any time, copies a view's numbers to the host's memory. It returns NULL, or else why it could not. */
const char *viz_data_download(const VizProgram *program, const VizData *data, void *to);
