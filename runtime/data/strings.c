#include "data/strings.h"
#include <stdlib.h>
#include <string.h>

enum { NONE = -1, FIRST_CAPACITY = 64, LONGEST_COPIED_JOIN = 128 };

/* A text's hash is its polynomial modulo a prime, so that of a join follows from its parts'. */
static const uint64_t modulus = (UINT64_C(1) << 61) - 1, base = UINT64_C(0x1b873593cc9e2d51);

typedef struct {
    const char *text; /* NULL for a join that has not been spelled out */
    int left, right;
    size_t length;
    uint64_t hash, power; /* `power` is the base to the length */
    int next;             /* in its bucket */
    int successor;        /* its number after a sweep */
    bool is_marked;
} String;

struct VizStrings {
    String *items; /* the program's own come first, and keep their texts where they are */
    int *buckets;
    int count, capacity; /* there are as many buckets as places */
};

static uint64_t multiply_add(uint64_t a, uint64_t b, uint64_t c)
{
    return (uint64_t)(__extension__((unsigned __int128)a * b + c) % modulus);
}

static String plain_string(const char *bytes, size_t length)
{
    String string = {.text = bytes, .left = NONE, .right = NONE, .length = length, .power = 1};
    for (size_t i = 0; i < length; i++) {
        string.hash = multiply_add(string.hash, base, (unsigned char)bytes[i]);
        string.power = multiply_add(string.power, base, 0);
    }
    return string;
}

static int *bucket_of(const VizStrings *strings, const String *string)
{
    return &strings->buckets[string->hash % (uint64_t)strings->capacity];
}

static void link_string(VizStrings *strings, int number)
{
    int *bucket = bucket_of(strings, &strings->items[number]);
    strings->items[number].next = *bucket;
    *bucket = number;
}

static void link_all(VizStrings *strings)
{
    for (int i = 0; i < strings->capacity; i++)
        strings->buckets[i] = NONE;
    for (int i = 0; i < strings->count; i++)
        link_string(strings, i);
}

static bool grow(VizStrings *strings, int needed)
{
    if (needed > INT32_MAX / 4)
        return false;
    int capacity = 2 * needed + FIRST_CAPACITY;
    String *items = reallocarray(strings->items, (size_t)capacity, sizeof *items);
    if (!items)
        return false;
    strings->items = items;
    int *buckets = reallocarray(strings->buckets, (size_t)capacity, sizeof *buckets);
    if (!buckets)
        return false;
    strings->buckets = buckets;
    strings->capacity = capacity;
    link_all(strings);
    return true;
}

/* Makes sure that the table exists, and has room for one more. */
static bool prepare(VizWorld *world)
{
    const VizProgram *program = world->program;
    if (!world->strings)
        world->strings = calloc(1, sizeof *world->strings);
    VizStrings *strings = world->strings;
    if (!strings || (strings->count == strings->capacity && !grow(strings, strings->count + program->string_count))) {
        viz_fail(world, "out of memory for strings");
        return false;
    }
    for (; strings->count < program->string_count; link_string(strings, strings->count++)) {
        const char *text = program->strings[strings->count];
        strings->items[strings->count] = plain_string(text, strlen(text));
    }
    return true;
}

/* Recursion takes the shorter part, which keeps it shallow. */
static void copy_text(const String *items, const String *string, char *to)
{
    while (!string->text) {
        const String *left = &items[string->left], *right = &items[string->right];
        if (left->length <= right->length) {
            copy_text(items, left, to);
            to += left->length;
            string = right;
        } else {
            copy_text(items, right, to + left->length);
            string = left;
        }
    }
    memcpy(to, string->text, string->length);
}

/* A terminated copy, or NULL after a message. */
static char *spelled(VizWorld *world, const String *string)
{
    char *text = malloc(string->length + 1);
    if (!text) {
        viz_fail(world, "out of memory for a string of %zu bytes", string->length);
        return NULL;
    }
    copy_text(world->strings->items, string, text);
    text[string->length] = '\0';
    return text;
}

/* 1 if the texts are the same, 0 if not, and -1 after a message. */
static int have_same_text(VizWorld *world, const String *a, const String *b)
{
    if (a->hash != b->hash || a->length != b->length)
        return 0;
    if (a->left != NONE && a->left == b->left && a->right == b->right)
        return 1;
    if (a->text && b->text)
        return memcmp(a->text, b->text, a->length) == 0;
    char *first = spelled(world, a), *second = first ? spelled(world, b) : NULL;
    int are_same = second ? strcmp(first, second) == 0 : -1;
    free(first);
    free(second);
    return are_same;
}

/* It copies any text that it keeps. */
static int find_or_add(VizWorld *world, String string)
{
    VizStrings *strings = world->strings;
    for (int number = *bucket_of(strings, &string); number != NONE; number = strings->items[number].next) {
        int is_same = have_same_text(world, &string, &strings->items[number]);
        if (is_same)
            return is_same > 0 ? number : -1;
    }
    if (string.text) {
        string.text = spelled(world, &string);
        if (!string.text)
            return -1;
    }
    strings->items[strings->count] = string;
    link_string(strings, strings->count);
    return strings->count++;
}

int viz_intern_bytes(VizWorld *world, const char *bytes, size_t length)
{
    int number = prepare(world) ? find_or_add(world, plain_string(length ? bytes : "", length)) : -1;
    return number >= 0 && viz_string(world, number) ? number : -1;
}

int viz_intern(VizWorld *world, const char *text)
{
    return viz_intern_bytes(world, text, strlen(text));
}

int viz_join_strings(VizWorld *world, int left, int right)
{
    if (!prepare(world))
        return -1;
    const String *items = world->strings->items, *a = &items[left], *b = &items[right];
    if (a->length == 0 || b->length == 0)
        return a->length ? left : right;
    String join = {.left = left, .right = right, .length = a->length + b->length};
    if (join.length > INT32_MAX) {
        viz_fail(world, "a string must have fewer than 2^31 bytes");
        return -1;
    }
    join.hash = multiply_add(a->hash, b->power, b->hash);
    join.power = multiply_add(a->power, b->power, 0);
    char text[LONGEST_COPIED_JOIN];
    if (join.length <= sizeof text) {
        copy_text(items, &join, text);
        join.text = text;
    }
    return find_or_add(world, join);
}

static bool is_added(const VizWorld *world, int64_t number)
{
    return number >= world->program->string_count;
}

const char *viz_string(VizWorld *world, int64_t number)
{
    if (!is_added(world, number))
        return world->program->strings[number];
    String *string = &world->strings->items[number];
    if (!string->text)
        string->text = spelled(world, string);
    return string->text;
}

size_t viz_string_length(const VizWorld *world, int64_t number)
{
    return is_added(world, number) ? world->strings->items[number].length : strlen(world->program->strings[number]);
}

void viz_string_copy(const VizWorld *world, int64_t number, char *to)
{
    if (is_added(world, number))
        copy_text(world->strings->items, &world->strings->items[number], to);
    else
        memcpy(to, world->program->strings[number], viz_string_length(world, number));
}

void viz_strings_mark(VizWorld *world, int64_t number)
{
    if (is_added(world, number))
        world->strings->items[number].is_marked = true;
}

void viz_strings_sweep(VizWorld *world)
{
    VizStrings *strings = world->strings;
    int kept = world->program->string_count;
    if (!strings || strings->count <= kept)
        return;
    for (int i = kept; i < strings->count; i++) {
        String string = strings->items[i];
        if (!string.is_marked) {
            free((char *)string.text);
            continue;
        }
        /* Each place keeps the successor of the string that it had. */
        string.is_marked = false;
        string.left = string.right = NONE;
        string.successor = strings->items[kept].successor;
        strings->items[kept] = string;
        strings->items[i].successor = kept++;
    }
    strings->count = kept;
    link_all(strings);
}

int viz_strings_renumbered(const VizWorld *world, int64_t number)
{
    return is_added(world, number) ? world->strings->items[number].successor : (int)number;
}

void viz_strings_free(VizWorld *world)
{
    if (!world->strings)
        return;
    viz_strings_sweep(world);
    free(world->strings->items);
    free(world->strings->buckets);
    free(world->strings);
    world->strings = NULL;
}
