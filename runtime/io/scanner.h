/* A position in the bytes of a whole file, or of a piece of text. They are followed by a zero. A function that returns
 * false or NULL has left a message. */
#pragma once
#include "io/layout.h"

typedef struct {
    VizWorld *world;
    const char *start, *next, *end;
    int descriptor; /* of the file that begins at `start`; or -1 */
} VizScanner;

/* Some of the scanner's bytes. */
typedef struct {
    const char *text;
    size_t length;
} VizWord;

/* Letter case does not matter. */
bool viz_word_is(VizWord word, const char *text);
VizWord viz_trimmed(VizWord word);
/* The start of a word, with a '?' for each byte that is not printable. */
typedef struct {
    char text[48];
} VizShown;
VizShown viz_show_word(VizWord word);
VizShown viz_show_text(const char *text);

/* A name, in which %20 stands for the byte 0x20. The caller frees it. */
char *viz_unescape_word(VizWorld *world, VizWord word);

static inline bool viz_is_blank(char character)
{
    return character == ' ' || (character >= '\t' && character <= '\r');
}

static inline VizScanner viz_text_scanner(VizWorld *world, const char *text, size_t length)
{
    return (VizScanner){world, text, text, text + length, -1};
}

static inline size_t viz_bytes_left(const VizScanner *scanner)
{
    return (size_t)(scanner->end - scanner->next);
}

/* Puts the number of the current line before the last message, and returns false. */
bool viz_blame_line(const VizScanner *scanner);
/* Says that the word is not the one that should be here, or, if it is empty, that none is. */
bool viz_fail_word(const VizScanner *scanner, VizWord word, const char *expected);

void viz_skip_byte_order_mark(VizScanner *scanner);
/* These two are false at the end of the bytes, or of the line. */
bool viz_skip_blanks(VizScanner *scanner);
bool viz_skip_blanks_in_line(VizScanner *scanner);
/* What is left of the line. Its end, of any system, is passed. */
VizWord viz_scan_line(VizScanner *scanner);
/* Empty at the end. */
VizWord viz_scan_word(VizScanner *scanner);
VizWord viz_scan_word_in_line(VizScanner *scanner);
/* Passes the next word only if it is this one. */
bool viz_accept_word(VizScanner *scanner, const char *text);
bool viz_expect_word(VizScanner *scanner, const char *text);

/* Numbers between blanks. */
bool viz_scan_numbers(VizScanner *scanner, void *to, VizSampleType type, int64_t count);
/* From 0 to 2^31 - 1. */
bool viz_scan_count(VizScanner *scanner, int64_t *count);

VizArray *viz_scan_text_array(VizScanner *scanner, VizLayout layout);
/* A large array that needs no change is mapped. */
VizArray *viz_scan_binary_array(VizScanner *scanner, VizLayout layout, bool is_big_endian);
bool viz_skip_bytes(VizScanner *scanner, uint64_t count);
