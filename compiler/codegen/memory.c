/* A kernel's loads and stores. The variance of an index picks a scalar access, a vector access or a gather. */
#include "codegen/emitter.h"
#include "ir/passes/passes.h"
#include <string.h>

enum { QUAD = 4 };

/* How lanes move one kind of stored number. */
typedef struct {
    const char *stored, *access;
    const Type *handled; /* narrow integers are handled as 32-bit lanes, which is what a string is too */
} Storage;

static Storage storage_for(const Emitter *e, const Type *scalar, const char *sample_name)
{
    if (sample_name && strstr(sample_name, "16"))
        return (Storage){"int16_t", "vshort", type_string};
    if (sample_name || scalar == type_bool)
        return (Storage){"uint8_t", "vbyte", type_string};
    return (Storage){stored_type(e->unit->module, scalar), c_type(e, scalar, true), scalar};
}

/* Where a number lies: at `start`, plus an index times `width`. */
typedef struct {
    Storage storage;
    const char *start; /* a pointer; or, in each lane's own sequence, an address for each */
    int width;
} Place;

static Place place_in(const char *data, Storage storage, int width, int component)
{
    const char *start = arena_format("(%s *)%s", storage.stored, data);
    return (Place){storage, component ? arena_format("%s + %d", start, component) : start, width};
}

static Place place_of(Emitter *e, const Node *node, int component)
{
    const Node *array = operand(node, 0);
    const char *data = arena_format("%s.data", value(e, array));
    if (node->op == OP_LOAD_STATE || node->op == OP_STORE_STATE) {
        const Column *column = &e->unit->module->strands->columns.items[node->attributes.integer];
        return place_in(data, storage_for(e, column->type, NULL), column->width, component);
    }
    Place place = place_in(data, storage_for(e, scalar_type(array->type), NULL), element_width(array->type), component);
    if (is_varying(array))
        place.start = arena_format("%s + %d * (int64_t)sizeof(%s)", data, component, place.storage.stored);
    return place;
}

/* If all lanes read the same entry of their lists from a query, the lists and that entry's index, as arguments. */
static const char *listed_entry(Emitter *e, const Node *read)
{
    const Node *entry = read->op == OP_CONVERT ? operand(read, 0) : read;
    const char *lists = entry->op == OP_ELEMENT ? map_get(&e->lists, operand(entry, 0)) : NULL;
    return lists && operand(entry, 1)->variance == UNIFORM ? arena_format("%s, %s", lists, value(e, operand(entry, 1)))
                                                           : NULL;
}

static const char *declare_addresses(Emitter *e, const Node *sequence, const Node *index)
{
    const char *addresses = fresh_name(e, "addresses"), *data = arena_format("%s.data", value(e, sequence));
    const char *bytes = element_bytes(e, sequence->type);
    const char *entry = listed_entry(e, index);
    line(e, "VizAddresses %s;", addresses);
    if (entry)
        line(e, "viz_listed_addresses(&%s, %s, %s, %s);", addresses, entry, data, bytes);
    else
        line(e, "viz_addresses(&%s, VIZ_ADDRESS(%s), %s, %s, %s, %s);", addresses, data, across_as(e, index, "vlong"),
             bytes, e->mask, data);
    return addresses;
}

/* Whether all lanes, idle or not, may load from consecutive places. A column ends in a packet's worth of slack. */
static const char *packet_fits(Emitter *e, const Node *load)
{
    if (load->op == OP_LOAD_STATE && operand(load, 1) == e->launch->regions[0]->parameters.items[0])
        return "true";
    return arena_format("viz_packet_fits(%s, %s)", value(e, operand(load, 0)), value(e, operand(load, 1)));
}

/* An accelerator may load a sequence from the host early, since no thread writes what is read as an ELEMENT. */
static bool is_read_only(const Emitter *e, const Node *load)
{
    return e->is_on_device && (load->op == OP_ELEMENT || load->op == OP_ELEMENTS) &&
           !is_within(operand(load, 0), e->launch);
}

/* Defines `element` as one component of what `node` loads. */
static void emit_element(Emitter *e, const Node *element, const Node *node, int component)
{
    const Node *index = operand(node, 1);
    Place place = place_of(e, node, component);
    const char *access = place.storage.access, *loaded;
    bool is_shared = !is_varying(operand(node, 0));
    if (is_read_only(e, node))
        loaded = arena_format("VIZ_READ_ONLY(%s + (int64_t)%s * %d)", place.start, term(e, index), place.width);
    else if (is_shared && index->variance == UNIFORM)
        loaded = arena_format("(%s)[(int64_t)%s * %d]", place.start, value(e, index), place.width);
    else if (is_shared && index->variance == CONSECUTIVE && place.width == 1)
        loaded = arena_format("%s_load(%s + %s, %s, %s)", access, place.start, value(e, index), packet_fits(e, node),
                              e->mask);
    else if (is_shared && index->variance == CONSECUTIVE && place.width <= QUAD)
        loaded =
            arena_format("%s_load_component(%s + (int64_t)%s * %d, %d, %d, %s, %s)", access, place_of(e, node, 0).start,
                         value(e, index), place.width, place.width, component, packet_fits(e, node), e->mask);
    else if (reads_nearby(e->unit->module, node, e->is_on_device))
        loaded = arena_format("%s_nearby(%s, %s, %s)", access, value(e, operand(node, 0)), across_as(e, index, "vint"),
                              e->mask);
    else if (listed_entry(e, node))
        loaded = arena_format("vint_listed(%s)", listed_entry(e, node));
    else if (is_shared && node->op == OP_ELEMENT && listed_entry(e, index))
        loaded = arena_format("%s_at(&%s, %d)", access, declare_addresses(e, operand(node, 0), index), component);
    else
        loaded = arena_format("%s_%s(%s, %s, %d, %s)", access, is_shared ? "gather" : "read", place.start,
                              across_as(e, index, "vlong"), place.width, e->mask);
    define(e, element, converted(e, loaded, place.storage.handled, element->type, is_varying(element)));
}

static void emit_poke(Emitter *e, const Node *node, int component)
{
    const Node *index = operand(node, 1), *number = operand(node, 2 + component);
    Place place = place_of(e, node, component);
    const char *access = place.storage.access;
    const char *stored = converted(e, across(e, number), number->type, place.storage.handled, true);
    bool is_shared = !is_varying(operand(node, 0));
    if (is_shared && index->variance == UNIFORM && number->variance == UNIFORM)
        line(e, "(%s)[(int64_t)%s * %d] = %s;", place.start, value(e, index), place.width, value(e, number));
    else if (is_shared && index->variance == CONSECUTIVE && place.width == 1)
        line(e, "%s_store(%s + %s, %s, %s);", access, place.start, value(e, index), e->mask, stored);
    else
        line(e, "%s_%s(%s, %s, %d, %s, %s);", access,
             !is_shared                        ? "write"
             : e->launch->attributes.component ? "pack"
                                               : "scatter",
             place.start, across_as(e, index, "vlong"), place.width, e->mask, stored);
}

/* An element's numbers lie together, so reals, and integers of their size, are stored four at a time. */
static bool suits_quads(const Emitter *e, Values numbers, Storage storage)
{
    bool is_like_real =
        is_integer(storage.handled) && !e->is_on_device && has_size_of_real(e->unit->module, storage.handled);
    return numbers.count > 1 && (storage.handled == type_real || is_like_real);
}

/* An array of four, from those of the numbers that start at `first`. */
static const char *declare_quad(Emitter *e, Values numbers, int first, const Type *type)
{
    e->unit->needs[HEADER_PIECES] = true;
    const char *quad = fresh_name(e, "quad");
    Text values = {0};
    for (int i = first; i < numbers.count && i < first + QUAD; i++)
        add_item(&values, "%s", converted(e, across(e, numbers.items[i]), numbers.items[i]->type, type, true));
    line(e, "const %s %s[%d] = {%s};", c_type(e, type, true), quad, QUAD, text_string(&values));
    return quad;
}

static void emit_quads(Emitter *e, Values numbers, const Type *type, const char *start, const char *index)
{
    for (int first = 0; first < numbers.count; first += QUAD)
        line(e, "viz_scatter_quads(%s + %d, %s, %d, %s, %d, %s);", start, first, index, numbers.count, e->mask,
             numbers.count - first < QUAD ? numbers.count - first : QUAD, declare_quad(e, numbers, first, type));
}

static bool suits_weaving(const Emitter *e, Values numbers)
{
    return numbers.count > 1 && numbers.count <= QUAD && !e->is_on_device;
}

/* To consecutive elements, from element `first` of `data` on. */
static void emit_woven(Emitter *e, Values numbers, Storage storage, const char *data, const char *first, bool is_result)
{
    line(e, "VIZ_STORE_ELEMENTS(%s, %s, %d, (%s *)%s + (int64_t)%s * %d, %s, %s)",
         is_result && storage.handled == type_real ? "VIZ_STREAMED" : "VIZ_CACHED", storage.access, numbers.count,
         storage.stored, data, first, numbers.count, e->mask, declare_quad(e, numbers, 0, storage.handled));
}

static void emit_pokes(Emitter *e, const Node *node)
{
    Values numbers = values_slice(node->operands, 2, node->operands.count - 2);
    const Node *sequence = operand(node, 0), *index = operand(node, 1);
    Storage storage = place_of(e, node, 0).storage;
    const char *data = arena_format("%s.data", value(e, sequence));
    if (!is_varying(sequence) && index->variance == CONSECUTIVE && suits_weaving(e, numbers)) {
        emit_woven(e, numbers, storage, data, value(e, index), false);
        return;
    }
    if (!is_varying(sequence) && index->variance != UNIFORM && suits_quads(e, numbers, storage)) {
        emit_quads(e, numbers, storage.handled, arena_format("(real *)%s", data), across_as(e, index, "vlong"));
        return;
    }
    for (int i = 0; i < numbers.count; i++)
        emit_poke(e, node, i);
}

/* A view of the same memory, which cannot grow. */
static void emit_slice(Emitter *e, const Node *node)
{
    const Node *sequence = operand(node, 0), *first = operand(node, 1), *count = operand(node, 2);
    const char *bytes = element_bytes(e, node->type);
    if (is_varying(node))
        define_formatted(e, node, "{%s.data + %s * (int64_t)(%s), %s, vint_splat(0)}", across(e, sequence),
                         across_as(e, first, "vlong"), bytes, across_as(e, count, "vint"));
    else
        define_formatted(e, node, "{(char *)%s.data + %s * (%s), (int32_t)%s, 0}", value(e, sequence), value(e, first),
                         bytes, value(e, count));
}

static void emit_elements(Emitter *e, const Node *node)
{
    const Bundle *bundle = node->attributes.data;
    const Node *sequence = operand(node, 0), *index = operand(node, 1);
    if (is_varying(sequence) || index->variance == UNIFORM || e->is_on_device ||
        (index->variance == CONSECUTIVE && element_width(sequence->type) <= QUAD)) {
        for (int i = 0; i < bundle->count; i++)
            emit_element(e, node->results.items[i], node, bundle->items[i].component);
        return;
    }
    const char *addresses = declare_addresses(e, sequence, index), *quad = NULL;
    int first = 0, width = element_width(sequence->type);
    int count = width < QUAD ? width : QUAD;
    e->unit->needs[HEADER_PIECES] = true;
    for (int i = 0; i < bundle->count; i++) {
        int component = bundle->items[i].component;
        if (!quad || component >= first + QUAD) {
            first = component < width - count ? component : width - count;
            quad = fresh_name(e, "quad");
            line(e, "vreal %s[%d];", quad, QUAD);
            if (count < QUAD)
                line(e, "viz_gather_triples(&%s, %s);", addresses, quad);
            else
                line(e, "viz_gather_quads(&%s, %d, %s);", addresses, first, quad);
        }
        define_formatted(e, node->results.items[i], "%s[%d]", quad, component - first);
    }
}

/* The entry of a dynamic column. */
static void emit_slice_load(Emitter *e, const Node *node)
{
    const char *entry =
        arena_format("((VizSlice *)%s.data)[%s]", value(e, operand(node, 0)), in_lane(e, operand(node, 1)));
    if (!is_varying(node)) {
        define(e, node, entry);
        return;
    }
    const char *slices = declare_slices(e, NULL);
    line(e, "VIZ_EACH_LANE (lane, vbool_bits(%s))", e->mask);
    line(e, "    %s[lane] = %s;", slices, entry);
    define_formatted(e, node, "vseq_pack(%s)", slices);
}

/* How far each lane's element lies from the packet's first. */
static const char *own_offsets(const Emitter *e)
{
    return sorts_seeds(e->launch) ? "home" : "shape.element";
}

static bool fills_a_row(const Emitter *e)
{
    return !e->launch->packs_squares && !sorts_seeds(e->launch);
}

/* Columns and results are stored at the lanes' own elements. */
static void emit_store(Emitter *e, const Node *number, Place place, bool is_result)
{
    const char *access = place.storage.access;
    const char *stored = converted(e, across(e, number), number->type, place.storage.handled, true);
    bool is_row = fills_a_row(e) && place.width == 1;
    if (is_row && is_result && place.storage.handled == type_real)
        line(e, "vreal_stream(%s + element, %s, %s, streams);", place.start, e->mask, stored);
    else if (is_row)
        line(e, "%s_store(%s + element, %s, %s);", access, place.start, e->mask, stored);
    else
        line(e, "%s_scatter(%s + element * %d, %s, %d, %s, %s);", access, place.start, place.width, own_offsets(e),
             place.width, e->mask, stored);
}

static void emit_stores(Emitter *e, Values numbers, const char *data, Storage storage, bool is_result)
{
    if (fills_a_row(e) && suits_weaving(e, numbers)) {
        emit_woven(e, numbers, storage, data, "element", is_result);
        return;
    }
    if (suits_quads(e, numbers, storage)) {
        emit_quads(e, numbers, storage.handled, arena_format("(real *)%s + element * %d", data, numbers.count),
                   own_offsets(e));
        return;
    }
    for (int i = 0; i < numbers.count; i++)
        emit_store(e, numbers.items[i], place_in(data, storage, numbers.count, i), is_result);
}

static void emit_collect(Emitter *e, const Node *node)
{
    const char *data = arena_format("result%d", values_find(exit_operands(e->launch), node));
    emit_stores(e, node->operands, data, storage_for(e, scalar_type(node->type), node->attributes.data), true);
}

static void emit_state_store(Emitter *e, const Node *node)
{
    emit_stores(e, values_slice(node->operands, 2, node->operands.count - 2),
                arena_format("%s.data", value(e, operand(node, 0))), place_of(e, node, 0).storage, false);
}

void emit_memory_op(Emitter *e, const Node *node)
{
    const Node *first = operand(node, 0);
    switch (node->op) {
    case OP_LENGTH:
        define(e, node,
               converted(e, arena_format("%s.length", value(e, first)), type_string, node->type, is_varying(node)));
        break;
    case OP_SLICE:
        emit_slice(e, node);
        break;
    case OP_POKE:
        emit_pokes(e, node);
        break;
    case OP_PREFETCH:
        if (!is_varying(first) && operand(node, 1)->variance == UNIFORM)
            line(e, "VIZ_PREFETCH(%s.data, %s, %s);", value(e, first), value(e, operand(node, 1)),
                 element_bytes(e, first->type));
        break;
    case OP_PEEK:
    case OP_ELEMENT:
        emit_element(e, node, node, node->attributes.component);
        break;
    case OP_ELEMENTS:
        emit_elements(e, node);
        break;
    case OP_LOAD_STATE:
        if (node->type->kind == TYPE_SEQUENCE)
            emit_slice_load(e, node);
        else
            emit_element(e, node, node, node->attributes.component);
        break;
    case OP_STORE_STATE:
        emit_state_store(e, node);
        break;
    default:
        emit_collect(e, node);
    }
}
