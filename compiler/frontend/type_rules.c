/* The classes of types, and which types may exist. */
#include "frontend/limits.h"
#include "frontend/tree.h"
#include "support/diagnostics.h"
#include "support/table.h"

typedef struct {
    unsigned kinds; /* a bit for each TypeKind in it */
    int64_t numbers;
    int nesting;
} Contents;

static const Contents *contents_of(const Type *type);

static void add_part(Contents *whole, const Type *type, int copies)
{
    const Contents *part = contents_of(type);
    whole->kinds |= part->kinds;
    whole->numbers += part->numbers * copies;
    if (part->nesting >= whole->nesting)
        whole->nesting = part->nesting + 1;
}

/* Remembered, because structs that share members could make the walk exponential. */
static const Contents *contents_of(const Type *type)
{
    static Table known PER_COMPILATION;
    const Contents *found = table_find(&known, &type, sizeof type);
    if (found)
        return found;
    Contents *contents = NEW(Contents);
    contents->kinds = 1U << type->kind;
    if (is_sequence(type))
        add_part(contents, type->element, type->kind == TYPE_FIXED ? type->length : 1);
    for (int i = 0; i < type->member_count; i++)
        add_part(contents, type->members[i].type, 1);
    if (contents->numbers == 0)
        contents->numbers = tensor_size(type);
    *table_slot(&known, &type, sizeof type) = contents;
    return contents;
}

bool is_sequence(const Type *type)
{
    return type->kind == TYPE_FIXED || type->kind == TYPE_SEQUENCE;
}

bool is_index(const Type *type)
{
    return type->kind == TYPE_FIXED && type->element == type_int;
}

bool holds_kind(const Type *type, TypeKind kind)
{
    return contents_of(type)->kinds & 1U << kind;
}

static bool holds_data_set(const Type *type)
{
    return holds_kind(type, TYPE_IMAGE) || holds_kind(type, TYPE_MESH);
}

bool is_value_type(const Type *type)
{
    return !is_static(type) && !holds_data_set(type) && !holds_kind(type, TYPE_STRAND);
}

bool has_fixed_size(const Type *type)
{
    return !is_static(type) && !holds_data_set(type) && !holds_kind(type, TYPE_SEQUENCE);
}

const char *file_obstacle(const Type *type)
{
    if (is_static(type) || holds_kind(type, TYPE_STRAND))
        return "a file holds an image, a mesh, numbers or a table";
    if (holds_kind(type, TYPE_STRUCT))
        return has_fixed_size(is_sequence(type) ? type->element : type) ? NULL : "a table's row has a fixed size";
    return holds_kind(type, TYPE_STRING) ? "a file holds numbers, and strings only as members of a struct" : NULL;
}

const Type *within_limits(const Type *type, Span span)
{
    if (holds_kind(type, TYPE_ERROR))
        return type_error;
    if (contents_of(type)->nesting > MAX_TYPE_NESTING)
        return refuse_type(span, "this type is nested too deeply: the limit is %d levels", MAX_TYPE_NESTING);
    if (contents_of(type)->numbers > MAX_FIXED_SIZE)
        return refuse_type(span, "%s is too large: the limit is %d numbers; a dynamic sequence has none",
                           type_name(type), MAX_FIXED_SIZE);
    return type;
}

const Type *checked_tensor(int rank, const int *shape, Span span)
{
    if (rank > MAX_RANK)
        return refuse_type(span, "this tensor has %d indices: the limit is %d", rank, MAX_RANK);
    int64_t size = 1;
    for (int i = 0; i < rank && size <= MAX_TENSOR_SIZE; i++)
        size *= shape[i];
    if (size > MAX_TENSOR_SIZE)
        return refuse_type(span, "this tensor is too large: the limit is %d components", MAX_TENSOR_SIZE);
    return type_tensor(rank, shape);
}

static bool is_element(const Type *type, Span span)
{
    if (!has_fixed_size(type))
        report_error(span, "the elements of a sequence must have a fixed size, which %s does not", type_name(type));
    return has_fixed_size(type);
}

const Type *checked_fixed(const Type *element, int64_t length, Span span)
{
    if (length < 1 || length > MAX_FIXED_SIZE)
        return refuse_type(span, "a fixed sequence has from 1 to %d elements, not %lld", MAX_FIXED_SIZE,
                           (long long)length);
    return is_element(element, span) ? within_limits(type_fixed(element, (int)length), span) : type_error;
}

const Type *checked_sequence(const Type *element, Span span)
{
    return is_element(element, span) ? within_limits(type_sequence(element), span) : type_error;
}
