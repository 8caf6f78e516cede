/* Blocks of LZMA, as liblzma's own encoder makes them. */
#include "data_fixture.h"
#include "io/compression.h"
#include "random.h"
#include <lzma.h>

enum { BYTES = 6000 };

/* Gives the stream's size. It has a second block if `cut` is short of the end. */
static size_t encode(const uint8_t *from, size_t cut, lzma_check check, uint8_t *to)
{
    lzma_stream stream = {.next_in = from, .avail_in = cut, .next_out = to, .avail_out = BYTES};
    assert_int_equal(lzma_easy_encoder(&stream, 5, check), LZMA_OK);
    assert_int_equal(lzma_code(&stream, LZMA_FULL_FLUSH), LZMA_STREAM_END);
    stream.avail_in = BYTES - cut;
    assert_int_equal(lzma_code(&stream, LZMA_FINISH), LZMA_STREAM_END);
    lzma_end(&stream);
    return BYTES - stream.avail_out;
}

static void check_stream(const uint8_t *data, size_t cut, lzma_check check)
{
    const VizCompressor *lzma = viz_compressor_for(VIZ_LZMA);
    uint8_t packed[BYTES], found[BYTES + 1];
    size_t size = encode(data, cut, check, packed);
    assert_true(lzma->expand(packed, size, found, BYTES));
    assert_memory_equal(found, data, BYTES);
    assert_false(lzma->expand(packed, size, found, BYTES - 1));
    assert_false(lzma->expand(packed, size, found, BYTES + 1));
    /* Only the index and the footer, which hold none of the data, may be harmed unnoticed. */
    lzma_stream_flags footer;
    assert_int_equal(lzma_stream_footer_decode(&footer, packed + size - LZMA_STREAM_HEADER_SIZE), LZMA_OK);
    size_t index = size - LZMA_STREAM_HEADER_SIZE - footer.backward_size;
    for (size_t place = 0; place < index; place++) {
        assert_false(lzma->expand(packed, place, found, BYTES));
        packed[place] ^= 4;
        assert_false(check != LZMA_CHECK_NONE && lzma->expand(packed, size, found, BYTES));
        packed[place] ^= 4;
    }
}

static void lzma_gives_all_of_the_data_or_fails(void **state)
{
    (void)state;
    /* The end repeats the start, from as far back as the dictionary need reach. */
    uint8_t data[BYTES] = {0};
    uint64_t seed = 1;
    for (int i = 0; i < 100; i++)
        data[i] = data[BYTES - 100 + i] = (uint8_t)random_bits(&seed);
    static const lzma_check checks[] = {LZMA_CHECK_NONE, LZMA_CHECK_CRC32, LZMA_CHECK_CRC64};
    for (size_t i = 0; i < sizeof checks / sizeof *checks; i++) {
        check_stream(data, BYTES, checks[i]);
        check_stream(data, 50, checks[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(lzma_gives_all_of_the_data_or_fails)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
