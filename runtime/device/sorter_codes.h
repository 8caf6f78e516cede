/* From keys to words, in loops that the C compiler vectorises. It is a part of sorter_body.h. */

INLINE Word code_of(Word key, bool is_real)
{
    Word magnitude = key & WORD_MAX;
    Word code = key < 0 ? -magnitude : magnitude;
    return !is_real ? key : magnitude > INFINITY_BITS ? WORD_MAX : code;
}

TARGET static bool encode_reals(void *codes, const void *reals, int64_t count)
{
    Word *restrict to = codes;
    const Word *restrict from = reals;
    Word is_lossy = 0;
    for (int64_t i = 0; i < count; i++) {
        is_lossy |= (from[i] == WORD_MIN) | ((from[i] & WORD_MAX) > INFINITY_BITS);
        to[i] = code_of(from[i], true);
    }
    return is_lossy;
}

TARGET static void decode_negatives(void *codes, int64_t count)
{
    Word *words = codes;
    for (int64_t i = 0; i < count; i++)
        words[i] = -words[i] | WORD_MIN;
}

INLINE int64_t place_in(VizKeyColumn column, int64_t i)
{
    return column.entries ? column.entries[i] & column.place_mask : column.first_place + i;
}

INLINE Word code_at(VizKeyColumn column, int64_t place)
{
    return code_of(((const Word *)column.numbers)[place * column.width], column.is_real);
}

/* The same column, but the C compiler can see that it is dense, and what it holds. */
INLINE VizKeyColumn dense(const VizKeyColumn *column, bool is_real)
{
    return (VizKeyColumn){column->numbers, 1, is_real, column->count, column->first_place, NULL, 0};
}

INLINE VizWordBounds bound_column(VizKeyColumn column)
{
    Word least = WORD_MAX;
    Word most = WORD_MIN;
    for (int64_t i = 0; i < column.count; i++) {
        Word code = code_at(column, place_in(column, i));
        least = code < least ? code : least;
        most = code > most ? code : most;
    }
    return (VizWordBounds){least, most};
}

TARGET static VizWordBounds bound_codes(const VizKeyColumn *column)
{
    if (column->entries || column->width > 1)
        return bound_column(*column);
    return column->is_real ? bound_column(dense(column, true)) : bound_column(dense(column, false));
}

INLINE void pack_column(int64_t *entries, VizKeyColumn column, VizField field, bool adds)
{
    for (int64_t i = 0; i < column.count; i++) {
        int64_t place = place_in(column, i);
        uint64_t bits = ((uint64_t)code_at(column, place) - (uint64_t)field.least) >> field.dropped;
        entries[i] = (adds ? entries[i] : place) | (int64_t)(bits << field.position);
    }
}

TARGET static void pack(int64_t *entries, const VizKeyColumn *column, VizField field, bool adds)
{
    if (column->entries || column->width > 1 || adds)
        pack_column(entries, *column, field, adds);
    else if (column->is_real)
        pack_column(entries, dense(column, true), field, false);
    else
        pack_column(entries, dense(column, false), field, false);
}
