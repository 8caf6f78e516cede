/* From keys to words, in loops that the C compiler vectorises. It is a part of sorter_body.h. */

enum { KEYS_AHEAD = 48 }; /* scattered keys are prefetched this early */

/* With branches in place of the masks, gcc vectorises only some of its callers. */
INLINE Word code_of(Word key, bool is_real)
{
    Word magnitude = key & WORD_MAX;
    Word sign = -(Word)(key < 0);
    Word nan = -(Word)(magnitude > INFINITY_BITS);
    return is_real ? (((magnitude ^ sign) - sign) & ~nan) | (WORD_MAX & nan) : key;
}

INLINE VizCoding encode_keys(Word *restrict to, const Word *restrict from, int64_t count, bool is_real)
{
    Word least = WORD_MAX;
    Word most = WORD_MIN;
    Word is_lossy = 0;
    for (int64_t i = 0; i < count; i++) {
        Word code = to[i] = code_of(from[i], is_real);
        is_lossy |= is_real & ((from[i] == WORD_MIN) | ((from[i] & WORD_MAX) > INFINITY_BITS));
        least = code < least ? code : least;
        most = code > most ? code : most;
    }
    return (VizCoding){{least, most}, is_lossy};
}

TARGET static VizCoding encode(void *codes, const void *keys, int64_t count, bool is_real)
{
    return is_real ? encode_keys(codes, keys, count, true) : encode_keys(codes, keys, count, false);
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

INLINE const Word *key_at(VizKeyColumn column, int64_t place)
{
    return (const Word *)column.numbers + place * column.width;
}

INLINE Word code_at(VizKeyColumn column, int64_t place)
{
    return code_of(*key_at(column, place), column.is_real);
}

/* The same column, but the C compiler can see that it is dense, and what it holds. */
INLINE VizKeyColumn dense(const VizKeyColumn *column, bool is_real)
{
    return (VizKeyColumn){column->numbers, 1, is_real, column->count, column->first_place, NULL, 0};
}

INLINE VizCodeSurvey survey_column(VizKeyColumn column)
{
    Word least = WORD_MAX;
    Word most = WORD_MIN;
    Word set_bits = 0;
    for (int64_t i = 0; i < column.count; i++) {
        if (column.entries && i + KEYS_AHEAD < column.count)
            __builtin_prefetch(key_at(column, place_in(column, i + KEYS_AHEAD)));
        Word code = code_at(column, place_in(column, i));
        least = code < least ? code : least;
        most = code > most ? code : most;
        set_bits |= code;
    }
    return (VizCodeSurvey){{least, most}, (UnsignedWord)set_bits};
}

TARGET static VizCodeSurvey survey_codes(const VizKeyColumn *column)
{
    if (column->entries || column->width > 1)
        return survey_column(*column);
    return column->is_real ? survey_column(dense(column, true)) : survey_column(dense(column, false));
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

TARGET static void rank_few(uint8_t ranks[VIZ_FEW_KEYS], const void *keys, int count, bool is_real)
{
    Word codes[VIZ_FEW_KEYS];
    for (int i = 0; is_real && i < count; i++)
        codes[i] = code_of(((const Word *)keys)[i], true);
    const Word *from = is_real ? codes : keys;
    for (int first = 0; first < count; first += LANES) {
        Vector own = load_below(from, first, count, 0);
        Vector places = LANE_NUMBERS + first;
        Vector rank = {0};
        for (int i = 0; i < count; i++)
            rank += ((from[i] < own) | ((from[i] == own) & (i < places))) & 1;
        Word lanes[LANES];
        store(lanes, rank);
        for (int lane = 0; lane < LANES; lane++)
            ranks[first + lane] = (uint8_t)lanes[lane];
    }
}
