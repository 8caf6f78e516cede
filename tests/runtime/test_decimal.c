/* Numbers in text, against the C library. */
#include "data_fixture.h"
#include "io/decimal.h"
#include "random.h"
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROUNDS = 100000 };

static double read_by_library(const char *text, VizSampleType type, char **end)
{
    return type == VIZ_FLOAT ? strtof(text, end) : strtod(text, end);
}

static void assert_reads_alike(const char *text, VizSampleType type)
{
    char *end;
    VizScalar stored;
    double expected = read_by_library(text, type, &end);
    assert_ptr_equal(viz_scan_decimal(text, &stored, type, 0), end == text ? NULL : end);
    double found = viz_sample_as_double(&stored, type, 0);
    if (found != expected || !signbit(found) != !signbit(expected))
        fail_msg("%s gives %a, and not %a", text, found, expected);
}

static double random_real(VizSampleType type)
{
    static uint64_t seed = 1;
    double value = random_between(&seed, -1, 1) * pow(10, random_below(&seed, 70) - 35);
    return type == VIZ_FLOAT ? (float)value : value;
}

static void reals_read_as_the_library_reads_them(void **state)
{
    (void)state;
    static const char *const odd[] = {"-0",
                                      "1.",
                                      ".5",
                                      "1e",
                                      "1e+",
                                      "0x1p3",
                                      "1e400",
                                      "1e-400",
                                      "-inf",
                                      "+2.5",
                                      "-",
                                      "1e0004",
                                      "16777217",
                                      "9007199254740993",
                                      "3.4028235677973366e38",
                                      "0.000000000000000000000000000000001",
                                      "1e99999999999999999999"};
    for (VizSampleType type = VIZ_FLOAT; type <= VIZ_DOUBLE; type++) {
        for (size_t i = 0; i < sizeof odd / sizeof *odd; i++)
            assert_reads_alike(odd[i], type);
        for (int i = 0; i < ROUNDS; i++) {
            /* Halfway between two reals, a text is the hardest to round. */
            double value = random_real(type);
            long double next = type == VIZ_FLOAT ? nextafterf((float)value, INFINITY) : nextafter(value, INFINITY);
            char text[64];
            snprintf(text, sizeof text, "%.*Lg", 1 + i % 21, (value + next) / 2);
            assert_reads_alike(text, type);
        }
    }
}

static void reals_are_spelled_as_briefly_as_the_library_can(void **state)
{
    (void)state;
    for (VizSampleType type = VIZ_FLOAT; type <= VIZ_DOUBLE; type++)
        for (int i = 0; i < ROUNDS; i++) {
            char text[VIZ_DECIMAL_BYTES + 1], expected[64];
            int digits = type == VIZ_FLOAT ? FLT_DIG : DBL_DIG, given = 1 + i % 17;
            snprintf(expected, sizeof expected, "%.*g", given, random_real(type));
            double value = read_by_library(expected, type, NULL);
            *viz_spell_decimal(text, (VizScalar){.real = value}, type) = '\0';
            assert_true(read_by_library(text, type, NULL) == value);
            snprintf(expected, sizeof expected, "%.*g", digits, value);
            if (given <= digits)
                assert_string_equal(text, expected);
        }
}

static void integers_must_fit_their_type(void **state)
{
    (void)state;
    static const struct {
        VizSampleType type;
        const char *last, *beyond;
    } limits[] = {
        {VIZ_INT8, "-128", "-129"},
        {VIZ_UINT8, "255", "256"},
        {VIZ_UINT32, "0", "-1"},
        {VIZ_INT32, "2147483647", "2147483648"},
        {VIZ_INT64, "9223372036854775807", "9223372036854775808"},
        {VIZ_INT64, "-9223372036854775808", "-9223372036854775809"},
        {VIZ_UINT64, "18446744073709551615", "18446744073709551616"},
        {VIZ_UINT64, "0", "-1"},
    };
    for (size_t i = 0; i < sizeof limits / sizeof *limits; i++) {
        VizScalar stored;
        char text[VIZ_DECIMAL_BYTES + 1];
        VizSampleType type = limits[i].type;
        assert_null(viz_scan_decimal(limits[i].beyond, &stored, type, 0));
        assert_non_null(viz_scan_decimal(limits[i].last, &stored, type, 0));
        *viz_spell_decimal(text, viz_sample_load(&stored, type, 0), type) = '\0';
        assert_string_equal(text, limits[i].last);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reals_read_as_the_library_reads_them),
        cmocka_unit_test(reals_are_spelled_as_briefly_as_the_library_can),
        cmocka_unit_test(integers_must_fit_their_type),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
