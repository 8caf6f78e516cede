#include "io/decimal.h"
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A long double holds so many digits, and these powers, exactly. */
enum { EXACT_DIGITS = 19, GREATEST_POWER = 27 };
_Static_assert(LDBL_MANT_DIG >= 64, "a long double must hold any 64-bit integer");
static const long double powers_of_ten[GREATEST_POWER + 1] = {
    1e0L,  1e1L,  1e2L,  1e3L,  1e4L,  1e5L,  1e6L,  1e7L,  1e8L,  1e9L,  1e10L, 1e11L, 1e12L, 1e13L,
    1e14L, 1e15L, 1e16L, 1e17L, 1e18L, 1e19L, 1e20L, 1e21L, 1e22L, 1e23L, 1e24L, 1e25L, 1e26L, 1e27L,
};

static inline long double scaled(long double value, int power)
{
    return power < 0 ? value / powers_of_ten[-power] : value * powers_of_ten[power];
}

static inline double rounded(long double value, VizSampleType type)
{
    return type == VIZ_FLOAT ? (float)value : (double)value;
}

/* `compose` in the faster arithmetic of doubles, for the usual case of a fraction whose digits and power they hold. */
static inline bool compose_short(uint64_t digits, int64_t power, VizSampleType type, double *value)
{
    static const double divisors[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                      1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    if (digits >> DBL_MANT_DIG || power > 0 || -power >= (int64_t)(sizeof divisors / sizeof *divisors))
        return false;
    double wide = (double)(int64_t)digits / divisors[-power];
    *value = type == VIZ_FLOAT ? (float)wide : wide;
    double mirrored = wide + (wide - *value);
    return wide == *value || (float)mirrored != mirrored;
}

/* The real nearest to digits * 10^power. Rounding twice finds it, unless the first result is halfway between two. */
static inline bool compose(uint64_t digits, int64_t power, VizSampleType type, double *value)
{
    if (compose_short(digits, power, type, value))
        return true;
    if (power < -GREATEST_POWER || power > GREATEST_POWER)
        return false;
    long double wide = scaled((long double)digits, (int)power);
    *value = rounded(wide, type);
    long double mirrored = wide + (wide - *value);
    return wide == *value || rounded(mirrored, type) != mirrored;
}

static inline bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

/* Adds to the digits that `*number` has. `*count` leaves out leading zeros. */
static inline const char *scan_digits(const char *text, uint64_t *number, int64_t *count)
{
    while (*count == 0 && *text == '0')
        text++;
    const char *first = text;
    for (; is_digit(*text); text++)
        *number = *number * 10 + (uint64_t)(*text - '0');
    *count += text - first;
    return text;
}

static inline const char *after_sign(const char *text)
{
    return text + (*text == '-' || *text == '+');
}

/* NULL leaves the text to the C library. */
static inline const char *scan_plain_real(const char *text, VizSampleType type, double *value)
{
    uint64_t digits = 0, exponent = 0;
    int64_t count = 0, exponent_count = 0, power = 0;
    if (!is_digit(*after_sign(text)))
        return NULL;
    const char *end = scan_digits(after_sign(text), &digits, &count);
    if (*end == '.') {
        const char *fraction = end + 1;
        end = scan_digits(fraction, &digits, &count);
        power = fraction - end;
    }
    if ((*end == 'e' || *end == 'E') && is_digit(*after_sign(end + 1))) {
        bool is_negative = end[1] == '-';
        end = scan_digits(after_sign(end + 1), &exponent, &exponent_count);
        power += is_negative ? -(int64_t)(uint16_t)exponent : (uint16_t)exponent;
    }
    bool is_hexadecimal = *end == 'x' || *end == 'X';
    if (is_hexadecimal || count > EXACT_DIGITS || exponent_count > 3 || !compose(digits, power, type, value))
        return NULL;
    *value = *text == '-' ? -*value : *value;
    return end;
}

/* Microsoft's C library wrote 1.#INF, 1.#QNAN and -1.#IND, filled with zeros to the precision. `mark` is at the #. */
static const char *scan_microsoft_real(const char *mark, double *value)
{
    static const char *const names[] = {"#INF", "#IND", "#QNAN", "#SNAN"};
    for (size_t i = 0; fabs(*value) == 1 && mark[-1] == '.' && i < sizeof names / sizeof *names; i++)
        if (strncmp(mark, names[i], strlen(names[i])) == 0) {
            *value = i == 0 ? *value * INFINITY : NAN;
            return mark + strlen(names[i]) + strspn(mark + strlen(names[i]), "0eE+");
        }
    return mark;
}

static inline const char *scan_real(const char *text, VizSampleType type, double *value)
{
    const char *plain_end = scan_plain_real(text, type, value);
    if (plain_end)
        return *plain_end == '#' ? scan_microsoft_real(plain_end, value) : plain_end;
    char *end;
    *value = type == VIZ_FLOAT ? strtof(text, &end) : strtod(text, &end);
    return end == text ? NULL : end;
}

static inline const char *scan_integer(const char *text, VizSampleType type, int64_t *value)
{
    uint64_t magnitude = 0;
    int64_t count = 0;
    const char *first = after_sign(text), *end = scan_digits(first, &magnitude, &count);
    bool is_negative = *text == '-' && magnitude;
    *value = (int64_t)(is_negative ? -magnitude : magnitude);
    bool overflows = count > EXACT_DIGITS &&
                     (count > EXACT_DIGITS + 1 || memcmp(end - count, "18446744073709551615", (size_t)count) > 0);
    bool keeps_sign = type == VIZ_UINT64 ? !is_negative : is_negative == (*value < 0);
    return end > first && !overflows && keeps_sign ? end : NULL;
}

const char *viz_scan_decimal(const char *text, void *data, VizSampleType type, int64_t index)
{
    VizScalar value;
    const char *end = NULL;
    switch (type) {
#define SCAN(name, Type) \
    case name: \
        end = \
            viz_sample_is_real(name) ? scan_real(text, name, &value.real) : scan_integer(text, name, &value.integer); \
        ((Type *)data)[index] = viz_sample_is_real(name) ? (Type)value.real : (Type)value.integer; \
        return viz_sample_is_real(name) || (int64_t)((Type *)data)[index] == value.integer ? end : NULL;
        VIZ_SAMPLE_TYPES(SCAN)
#undef SCAN
    }
    return end;
}

static char *spell_digits(char *to, uint64_t number)
{
    char digits[EXACT_DIGITS + 1], *end = digits + sizeof digits, *first = end;
    do {
        *--first = (char)('0' + number % 10);
        number /= 10;
    } while (number);
    while (first < end)
        *to++ = *first++;
    return to;
}

char *viz_spell_integer(char *to, int64_t value)
{
    *to = '-';
    return spell_digits(to + (value < 0), value < 0 ? -(uint64_t)value : (uint64_t)value);
}

/* Lays out number * 10^power as %g does at that precision. */
static char *lay_out(char *to, uint64_t number, int power, int precision)
{
    char digits[EXACT_DIGITS + 1];
    int count = (int)(spell_digits(digits, number) - digits), exponent = count - 1 + power;
    while (count > 1 && digits[count - 1] == '0')
        count--;
    bool shows_exponent = exponent < -4 || exponent >= precision;
    int units = shows_exponent ? 0 : exponent;
    for (int i = units < 0 ? units : 0; i < count || i <= units; i++) {
        *to++ = i >= 0 && i < count ? digits[i] : '0';
        if (i == units && i + 1 < count)
            *to++ = '.';
    }
    if (!shows_exponent)
        return to;
    to = mempcpy(to, exponent < 0 ? "e-0" : "e+0", abs(exponent) < 10 ? 3 : 2);
    return spell_digits(to, (uint64_t)abs(exponent));
}

static char *spell_magnitude(char *to, double value, VizSampleType type)
{
    int least = type == VIZ_FLOAT ? FLT_DIG : DBL_DIG, most = type == VIZ_FLOAT ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG;
    if (value < 1e6 && value == (double)(int32_t)value)
        return spell_digits(to, (uint32_t)value);
    if (isinf(value))
        return mempcpy(to, "inf", 3);
    int exponent = (int)floor(log10(value));
    for (int precision = least;; precision++) {
        int power = exponent + 1 - precision;
        double again;
        uint64_t digits = abs(power) > GREATEST_POWER ? 0 : (uint64_t)llrintl(scaled(value, -power));
        if (precision <= most && compose(digits, power, type, &again)) {
            if (again == value)
                return lay_out(to, digits, power, precision);
            continue;
        }
        int length = snprintf(to, VIZ_DECIMAL_BYTES - 1, "%.*g", precision < most ? precision : most, value);
        if (precision >= most || (scan_real(to, type, &again) && again == value))
            return to + length;
    }
}

char *viz_spell_decimal(char *to, VizScalar value, VizSampleType type)
{
    if (!viz_sample_is_real(type))
        return type == VIZ_UINT64 ? spell_digits(to, (uint64_t)value.integer) : viz_spell_integer(to, value.integer);
    if (isnan(value.real))
        return mempcpy(to, "nan", 3);
    *to = '-';
    return spell_magnitude(to + (signbit(value.real) != 0), fabs(rounded(value.real, type)), type);
}
