#include "device/transcript.h"

#include "device/budget.h"

#include <stdlib.h>
#include <string.h>

/* A list of pieces is a run of these, unaligned, each followed by its characters. */
typedef struct {
    int64_t rank;
    int32_t phase;
    uint32_t length;
} Piece;

enum { DISCARDED = -1, WRITE_BYTES = 64 << 10 };

static Piece piece_at(const char *at)
{
    Piece piece;
    memcpy(&piece, at, sizeof piece);
    return piece;
}

static size_t bytes_of(Piece piece)
{
    return sizeof piece + piece.length;
}

bool viz_transcript_init(VizTranscript *transcript, VizWorld *world)
{
    transcript->world = world;
    return pthread_mutex_init(&transcript->lock, NULL) == 0;
}

void viz_transcript_free(VizTranscript *transcript)
{
    pthread_mutex_destroy(&transcript->lock);
    viz_text_free(&transcript->early);
    viz_text_free(&transcript->late);
}

void viz_transcript_begin(VizTranscript *transcript, bool has_phases, bool is_immediate)
{
    transcript->has_phases = has_phases;
    transcript->is_immediate = is_immediate;
    transcript->printer_failed = false;
    atomic_store_explicit(&transcript->is_out_of_memory, false, memory_order_relaxed);
}

static bool append(VizText *text, const void *bytes, size_t length)
{
    bool must_grow = text->length + length > text->capacity;
    return (!must_grow || viz_memory_fits(2.0 * (double)text->capacity)) && viz_text_append(text, bytes, length);
}

static void write_out(VizTranscript *transcript, const char *bytes, size_t length)
{
    if (length > 0 && !transcript->printer_failed)
        transcript->printer_failed = !viz_write_text(transcript->world, bytes, length);
}

void viz_transcript_print(VizTranscript *transcript, VizText *pieces, int phase, int64_t rank, const char *format,
                          const VizScalar *values)
{
    if (transcript->is_out_of_memory)
        return;
    size_t start = pieces->length;
    size_t capacity = pieces->capacity;
    Piece piece = {.rank = rank, .phase = phase};
    if (!append(pieces, &piece, sizeof piece) || !viz_text_format(pieces, transcript->world, format, values) ||
        (pieces->capacity != capacity && !viz_memory_fits((double)pieces->capacity))) {
        pieces->length = start;
        transcript->is_out_of_memory = true;
        return;
    }
    piece.length = (uint32_t)(pieces->length - start - sizeof piece);
    memcpy(pieces->bytes + start, &piece, sizeof piece);
    if (transcript->is_immediate) {
        write_out(transcript, pieces->bytes + start + sizeof piece, piece.length);
        pieces->length = start;
    }
}

void viz_pieces_discard(VizText *pieces, size_t offset, int64_t rank)
{
    while (offset < pieces->length) {
        Piece piece = piece_at(pieces->bytes + offset);
        if (piece.rank == rank) {
            piece.phase = DISCARDED;
            memcpy(pieces->bytes + offset, &piece, sizeof piece);
        }
        offset += bytes_of(piece);
    }
}

void viz_transcript_take(VizTranscript *transcript, VizText *pieces)
{
    pthread_mutex_lock(&transcript->lock);
    for (size_t offset = 0; offset < pieces->length && !transcript->is_out_of_memory;) {
        Piece piece = piece_at(pieces->bytes + offset);
        VizText *list = transcript->has_phases && piece.phase > 0 ? &transcript->late : &transcript->early;
        if (piece.phase != DISCARDED && !append(list, pieces->bytes + offset, bytes_of(piece)))
            transcript->is_out_of_memory = true;
        offset += bytes_of(piece);
    }
    transcript->has_early = transcript->early.length > 0;
    pthread_mutex_unlock(&transcript->lock);
    pieces->length = 0;
}

/* One element's pieces lie in the order that it printed them. */
static int compare_pieces(const void *left, const void *right)
{
    const char *a = *(const char *const *)left;
    const char *b = *(const char *const *)right;
    Piece first = piece_at(a);
    Piece second = piece_at(b);
    if (first.phase != second.phase)
        return first.phase < second.phase ? -1 : 1;
    if (first.rank != second.rank)
        return first.rank < second.rank ? -1 : 1;
    return (a > b) - (a < b);
}

/* Counts the pieces of the ranks up to `last`, and lists them too unless `ready` is NULL. */
static size_t find_ready(const VizText *list, int64_t last, const char **ready)
{
    size_t count = 0;
    for (size_t offset = 0; offset < list->length; offset += bytes_of(piece_at(list->bytes + offset))) {
        if (piece_at(list->bytes + offset).rank > last)
            continue;
        if (ready)
            ready[count] = list->bytes + offset;
        count++;
    }
    return count;
}

static bool write_ready(VizTranscript *transcript, const VizText *list, int64_t last)
{
    size_t count = find_ready(list, last, NULL);
    if (count == 0)
        return true;
    const char **ready = malloc(count * sizeof *ready);
    if (!ready)
        return false;
    count = find_ready(list, last, ready);
    qsort(ready, count, sizeof *ready, compare_pieces);
    VizText batch = {0};
    bool has_memory = true;
    for (size_t i = 0; i < count && has_memory; i++) {
        has_memory = viz_text_append(&batch, ready[i] + sizeof(Piece), piece_at(ready[i]).length);
        if (batch.length >= WRITE_BYTES || i == count - 1) {
            write_out(transcript, batch.bytes, batch.length);
            batch.length = 0;
        }
    }
    viz_text_free(&batch);
    free(ready);
    return has_memory;
}

static void flush_list(VizTranscript *transcript, VizText *list, int64_t last)
{
    if (!transcript->is_out_of_memory && !write_ready(transcript, list, last))
        transcript->is_out_of_memory = true;
    size_t kept = 0;
    for (size_t offset = 0; offset < list->length;) {
        Piece piece = piece_at(list->bytes + offset);
        if (piece.rank > last) {
            memmove(list->bytes + kept, list->bytes + offset, bytes_of(piece));
            kept += bytes_of(piece);
        }
        offset += bytes_of(piece);
    }
    list->length = kept;
}

void viz_transcript_flush(VizTranscript *transcript, int64_t last)
{
    pthread_mutex_lock(&transcript->lock);
    flush_list(transcript, &transcript->early, last);
    transcript->has_early = transcript->early.length > 0;
    pthread_mutex_unlock(&transcript->lock);
}

bool viz_transcript_end(VizTranscript *transcript, int64_t last)
{
    if (transcript->early.length > 0 || transcript->late.length > 0) {
        flush_list(transcript, &transcript->early, last);
        flush_list(transcript, &transcript->late, last);
        viz_text_free(&transcript->early);
        viz_text_free(&transcript->late);
        transcript->has_early = false;
    }
    if (transcript->is_out_of_memory)
        return viz_fail(transcript->world, "out of memory for printed text");
    return !transcript->printer_failed;
}
