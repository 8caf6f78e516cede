/* A libFuzzer target for all that `vizc --check --verify-ir` does, which scripts/fuzz-compiler runs. It is started in a
 * folder whose `stdlib` is the standard library. */
#include "codegen/library/library.h"
#include "driver/compile.h"
#include <ctype.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static jmp_buf finished;

/* The script has the compiler call this in place of `exit`. */
_Noreturn void end_compilation(int status)
{
    longjmp(finished, status);
}

/* Each bit of `choice` sets an option. */
static void compile(const char *path, size_t choice)
{
    CompileOptions options = {
        .frontend = {.path = path, .library_folder = "stdlib", .long_int = choice & 1, .use_double = choice & 2},
        .target = choice & 4 ? TARGET_MOCK : TARGET_CPU,
        .explain = choice & 8,
        .verify = true,
    };
    Module *module = compile_module(&options);
    if (!module)
        return;
    Library library =
        describe_library(module, (LibraryOptions){.prefix = "P", .name = "fuzzed", .command = "", .version = ""});
    module_to_c(module, &options, library_code(&library));
    library_header(&library, "");
    library_manifest(&library);
    library_python(&library);
}

typedef struct {
    size_t start, end;
} Piece;

typedef bool Belongs(uint8_t byte);

static bool in_word(uint8_t byte)
{
    return isalnum(byte) || byte == '_';
}

static bool in_digits(uint8_t byte)
{
    return isdigit(byte);
}

static bool in_operator(uint8_t byte)
{
    return byte > INT8_MAX || (byte && strchr("+-*/%^<>=!@&", byte));
}

static bool in_operand(uint8_t byte)
{
    return !strchr(" ,;(){}[]|\n", byte);
}

static bool in_line(uint8_t byte)
{
    return byte != '\n';
}

/* The first run of bytes that belong, from a random place on. */
static Piece random_piece(const uint8_t *bytes, size_t count, Belongs *belongs, unsigned *seed)
{
    size_t at = (size_t)rand_r(seed) % count;
    while (at < count && !belongs(bytes[at]))
        at++;
    Piece piece = {at, at};
    while (piece.start > 0 && belongs(bytes[piece.start - 1]))
        piece.start--;
    while (piece.end < count && belongs(bytes[piece.end]))
        piece.end++;
    return piece;
}

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t count, size_t room); /* NOLINT(readability-identifier-naming) */

/* Few changes of single bytes get past the parser, so most put one piece of the text in the place of a like one. */
/* NOLINTNEXTLINE(readability-identifier-naming) */
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t count, size_t room, unsigned seed)
{
    static Belongs *const kinds[] = {in_word, in_digits, in_operator, in_operand, in_line, NULL};
    Belongs *belongs = kinds[rand_r(&seed) % COUNT_OF(kinds)];
    if (!belongs || count == 0)
        return LLVMFuzzerMutate(bytes, count, room);
    Piece old = random_piece(bytes, count, belongs, &seed), other = random_piece(bytes, count, belongs, &seed);
    size_t length = other.end - other.start, changed_count = count - (old.end - old.start) + length;
    if (changed_count > room)
        return LLVMFuzzerMutate(bytes, count, room);
    const uint8_t *copy = arena_copy(bytes + other.start, length);
    memmove(bytes + old.start + length, bytes + old.end, count - old.end);
    memcpy(bytes + old.start, copy, length);
    return changed_count;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count) /* NOLINT(readability-identifier-naming) */
{
    int file = memfd_create("fuzzed", 0);
    if (write(file, bytes, count) != (ssize_t)count)
        abort();
    if (!setjmp(finished))
        compile(arena_format("/proc/self/fd/%d", file), count);
    arena_reset();
    close(file);
    return 0;
}
