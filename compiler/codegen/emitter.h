/* What the files of the code generator share. Host code and kernels are emitted by the same functions; on the host
 * every value is uniform, and there is no mask. */
#pragma once
#include "ir/leaves.h"
#include "ir/module.h"
#include "ir/node_map.h"
#include "ir/reach.h"
#include "support/table.h"
#include "support/text.h"

/* The runtime's headers that only some programs need. */
typedef enum {
    HEADER_FUNCTIONS,
    HEADER_PIECES,
    HEADER_GROWTH,
    HEADER_SAMPLES,
    HEADER_STENCILS,
    HEADER_PROBES,
    HEADER_SCOUTS,
    HEADER_EIGEN,
    HEADER_PRIMITIVES,
    HEADER_THREAD_SORT, /* these two only on an accelerator */
    HEADER_THREAD_QUERY,
    HEADER_COUNT
} Header;

/* The file that is being made. */
typedef struct {
    Module *module;
    bool marks_lines;
    bool needs[HEADER_COUNT];
    Text shared_code;           /* what host code may use too */
    Text device_code, cpu_code; /* the kernels, by where they run */
    Text host_code, sites;
    Table site_numbers, probe_names, kernel_names;
    NodeMap procedure_names;
    int site_count, probe_count, procedure_count, kernel_count;
    int weight; /* of the functions that may be compiled apart */
} Unit;

/* One C function. */
typedef struct {
    Unit *unit;
    Text text;
    int indent, line;
    int name_count;
    NodeMap spellings, inlined, labels, emitted_early;
    NodeMap scouts; /* from a SCOUT or a LEAP to the name of its state */
    NodeMap holds;  /* from a handle to the name of a host loop's hold on it */
    NodeMap lists;  /* from a query to its array of one slice for each lane */

    const Node *launch;  /* NULL on the host */
    bool is_on_device;   /* it is for an accelerator alone, and so for one lane */
    bool is_procedure;   /* a function that its kernel calls */
    const char *mask;    /* the lanes that run the present statement, of which there is always one */
    const char *retry;   /* the label to go to after a fault, once one is possible */
    Values plain_images; /* those that viz_plain_row can read in the present loop */
    bool is_amid_row;    /* in that loop every lane runs, and no read passes a row's end */
} Emitter;

static inline Text *kernel_code(const Emitter *e)
{
    return e->is_on_device ? &e->unit->device_code : &e->unit->cpu_code;
}

/* text.c */
void line(Emitter *e, const char *format, ...) PRINTF_LIKE(2, 3);
/* A line that ends in `{`, and its `}`. */
void open_brace(Emitter *e, const char *format, ...) PRINTF_LIKE(2, 3);
void close_brace(Emitter *e);
void mark_line(Emitter *e, Span span);
const char *fresh_name(Emitter *e, const char *stem);
/* How long a line takes the C compiler. */
typedef enum { WEIGHT_OF_HOST_CODE = 1, WEIGHT_OF_KERNELS = 3, WEIGHT_OF_PROBES = 7 } LineWeight;
/* Appends a function, with the test of whether the share that is being compiled holds it. */
void add_to_a_share(Unit *unit, Text *code, const char *function, LineWeight of_line);
/* A C string literal, or NULL, whatever the text holds. */
const char *quoted(const char *text);
/* Appends an item to a list with commas. */
void add_item(Text *list, const char *format, ...) PRINTF_LIKE(2, 3);
const char *real_literal(const Module *module, double value);

/* sites.c */
/* The number of a place where the run may stop. `kind` is the name of a VizFaultKind. */
int site_number(Unit *unit, const char *kind, Span span);
/* Of a CHECK_INDEX, a CHECK_DIVISOR or a REQUIRE: its site, and for uniform operands the test that it has failed. */
int check_site(Emitter *e, const Node *check);
const char *check_failure(Emitter *e, const Node *check);

/* values.c */
/* "bool", "int", "long", "real" or "seq", as in the names of lanes.h. */
const char *family(const Emitter *e, const Type *type);
const char *c_type(const Emitter *e, const Type *type, bool is_varying);
/* How memory holds a scalar: as a C type, as a VizSampleType, and as a member of VizScalar. */
const char *stored_type(const Module *module, const Type *scalar);
const char *sample_type(const Module *module, const Type *scalar);
const char *scalar_member(const Type *type);
/* The size of a sequence's element, as C. */
const char *element_bytes(const Emitter *e, const Type *sequence);

static inline bool is_varying(const Node *node)
{
    return node->variance == VARYING;
}

/* Gives a value a variable's name, with no declaration. */
const char *name_value(Emitter *e, const Node *node);
/* Declares a value, unless its one user can take the expression itself. */
void define(Emitter *e, const Node *node, const char *expression);
void define_formatted(Emitter *e, const Node *node, const char *format, ...) PRINTF_LIKE(3, 4);
/* Defines the results of a node from an array of vreals; on the host, from their first lanes. */
void define_results(Emitter *e, const Node *node, const char *array);
/* Declares a variable that starts as zero. */
const char *declare_zeroed(Emitter *e, const Node *node);

/* A value as it is held: a consecutive one by its first lane. `term` may stand beside any operator. */
const char *value(Emitter *e, const Node *node);
const char *term(Emitter *e, const Node *node);
const char *value_list(Emitter *e, Values values, int first);
/* A value across all lanes; and that, or else the value as it is held. */
const char *across(Emitter *e, const Node *node);
const char *spelled(Emitter *e, const Node *node, bool across_lanes);
/* An integer as a vint or a vlong. */
const char *across_as(Emitter *e, const Node *node, const char *lanes_type);
/* A value in the lane `lane`. */
const char *in_lane(Emitter *e, const Node *node);
/* Declares an array with each lane's slice of a sequence, or with empty ones for NULL. */
const char *declare_slices(Emitter *e, const Node *sequence);
/* An initialiser of VizScalars, from lane `lane` in a kernel. It may declare what it needs. */
const char *scalar_list(Emitter *e, Values values, int first);

/* control.c */
void emit_region(Emitter *e, const Region *region);

/* Each of these emits the ops that are its own, and returns false for any other. */
bool emit_arithmetic(Emitter *e, const Node *node);
bool emit_image_read(Emitter *e, const Node *node);
bool emit_skipping(Emitter *e, const Node *node);

/* And these emit all that remain. */
const char *border_name(Border border);
void emit_host_op(Emitter *e, const Node *node);
void emit_lane_op(Emitter *e, const Node *node);
bool uses_scratch(const Node *launch);
const char *retry_label(Emitter *e);

/* memory.c */
void emit_memory_op(Emitter *e, const Node *node);

/* arithmetic.c */
const char *converted(Emitter *e, const char *expression, const Type *from, const Type *to, bool is_varying);

/* `a OPERATOR b` for integers, which wrap. */
const char *wrapping(const Emitter *e, const Type *type, const char *a, const char *symbol, const char *b);

/* host.c */
void emit_counting(Emitter *e, const char *action, Values handles);

/* launch.c, kernel.c */
/* What a launch uses from the host. */
typedef struct {
    Values scalars, images, arrays;
} Captures;

/* Emits a launch's kernel, and the host's call. */
void emit_launch(Emitter *e, const Node *launch);
/* Before host code that may see the samples of an image whose launch still waits. */
void emit_settling(Emitter *e, const Node *node);
/* Adds a function NAME and a type NAME_scalars to the device code, unless it has their like, and gives the name. */
const char *emit_kernel(Unit *unit, const Node *launch, const Captures *captures);
/* The initialiser of a VizFootprint. */
const char *footprint_of(Emitter *e, const Node *launch, const Node *image);
bool can_fault(const Node *launch);
bool allocates(const Node *launch);
/* The body is about to be emitted, perhaps for a second time. */
void begin_body(Emitter *e, Values plain_images);
/* The body, for the packet at x, y and z. */
void emit_packet(Emitter *e);

/* rows.c */
/* In nodes. The work around a lighter body's reads is much of its time. */
enum { LARGEST_LIGHT_BODY = 400 };
/* Those of the images that the launch reads as a stencil. */
Values stencil_images(const Node *launch, Values images);
/* Whether the plain loop takes an image in any stored type, since it reads only each element's own sample of it. */
bool is_read_in_any_type(const Emitter *e, Values plain_images, Node *image);
/* The VizBorder that the plain loop is made for. A wrong guess costs only time. */
const char *foreseen_border(Emitter *e, const Node *image);
void emit_rows(Emitter *e, Values images);

/* host_loops.c */
/* Before a loop, and after it with what the first gave. */
Values take_holds(Emitter *e, const Node *loop);
void drop_holds(Emitter *e, Values held);
/* The name of a pointer to the data of the sequence that a node reads or writes, or NULL. The data is NULL while it is
 * not all on the host. */
const char *held_data(Emitter *e, const Node *access);
/* One number of that node's element, in that data. */
const char *held_number(Emitter *e, const Node *access, int component);

/* threads.c */
void emit_thread(Emitter *e, Values images);

/* results.c */
/* At the start and the end of a kernel. */
void open_results(Emitter *e);
void close_results(Emitter *e);
void emit_accumulation(Emitter *e, const Node *reduce);

/* blocks.c */
/* Declares what it must, and gives members of a VizKernelInfo; and adds those of a VizLaunch. */
const char *members_for_parts(Emitter *e, const Node *launch, const Captures *captures, const Reach *reach);
void emit_record_for_parts(Emitter *e, const Node *launch, const Reach *reach);
/* False for any op but its own. */
bool emit_block_op(Emitter *e, const Node *node);

/* procedures.c */
void emit_procedure(Emitter *caller, const Node *procedure);
/* Its results are already declared. */
void emit_call(Emitter *e, const Node *call);

/* probes.c */
/* The name of the function that computes a PROBES node. */
const char *probe_function(Unit *unit, const Node *probes);

/* scouts.c */
/* At the start of a kernel or a procedure. */
void declare_scouts(Emitter *e, const Node *body);
/* At the end of a kernel. */
void dismiss_scouts(Emitter *e);
/* The member of a VizKernelInfo. It may declare what it needs. */
const char *bounded_supports(Emitter *e, const Node *launch, Values images);

/* table.c */
void emit_program_table(Emitter *e);
