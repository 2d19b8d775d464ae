#include "base/text.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

char *spoor_text_reserve(spoor_text *text, size_t size)
{
    if (text->failed || !SPOOR_RESERVE(text->data, text->capacity, text->length + size + 1)) {
        text->failed = true;
        return NULL;
    }
    return text->data + text->length;
}

void spoor_text_commit(spoor_text *text, char *end)
{
    *end = '\0';
    text->length = (size_t) (end - text->data);
}

void spoor_text_append(spoor_text *text, const char *bytes, size_t size)
{
    char *out = spoor_text_reserve(text, size);
    if (out != NULL) {
        spoor_text_commit(text, size == 0 ? out : mempcpy(out, bytes, size));
    }
}

void spoor_text_add(spoor_text *text, const char *string)
{
    spoor_text_append(text, string, strlen(string));
}

void spoor_text_printf(spoor_text *text, const char *format, ...)
{
    char *string = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&string, format, arguments);
    va_end(arguments);
    if (length < 0) {
        text->failed = true;
        return;
    }
    spoor_text_append(text, string, (size_t) length);
    free(string);
}

void spoor_text_clear(spoor_text *text)
{
    if (text->data != NULL) {
        spoor_text_commit(text, text->data);
    }
}

void spoor_text_free(spoor_text *text)
{
    free(text->data);
    *text = (spoor_text){0};
}

static const double powers_of_ten[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                       1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                       1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

/* Exactly `count` digits, two at a time. */
static char *put_digits(char *out, uint64_t value, int count)
{
    static const char pairs[] = "00010203040506070809101112131415161718192021222324"
                                "25262728293031323334353637383940414243444546474849"
                                "50515253545556575859606162636465666768697071727374"
                                "75767778798081828384858687888990919293949596979899";
    int left = count;
    for (; left >= 2; left -= 2, value /= 100) {
        memcpy(out + left - 2, pairs + 2 * (value % 100), 2);
    }
    if (left == 1) {
        *out = (char) ('0' + value);
    }
    return out + count;
}

char *spoor_format_integer(char *out, int64_t value)
{
    const uint64_t magnitude = value < 0 ? -(uint64_t) value : (uint64_t) value;
    *out = '-';
    /* 1233/4096 is log10(2), which gives the length to within one. */
    const int guess = (64 - __builtin_clzll(magnitude | 1)) * 1233 >> 12;
    const int count = guess + ((magnitude | 1) >= (uint64_t) powers_of_ten[guess]);
    return put_digits(out + (value < 0), magnitude, count);
}

static int64_t round_scaled(double magnitude, int shift)
{
    const double scaled =
        shift >= 0 ? magnitude * powers_of_ten[shift] : magnitude / powers_of_ten[-shift];
    return (int64_t) (scaled + 0x1p52 - 0x1p52);
}

char *spoor_format_real(char *out, double value, int digits)
{
    const double magnitude = fabs(value);
    if (magnitude == 0) {
        *out = '0';
        return out + 1;
    }
    /* Within these bounds one exact power of ten scales the digits into an integer. */
    if (digits > 12 || !(magnitude >= 1e-10 && magnitude < 1e15)) {
        return out + snprintf(out, SPOOR_NUMBER_WIDTH, "%.*g", digits, value);
    }
    uint64_t bits = 0;
    memcpy(&bits, &magnitude, sizeof(bits));
    int exponent = ((int) (bits >> 52) - 1023) * 1233 >> 12;
    exponent = exponent < -10 ? -10 : exponent;
    int64_t mantissa = round_scaled(magnitude, digits - 1 - exponent);
    while (mantissa >= (int64_t) powers_of_ten[digits]) {
        mantissa = round_scaled(magnitude, digits - 1 - ++exponent);
    }
    *out = '-';
    out += value < 0;
    const bool scientific = exponent < -4 || exponent >= digits;
    if (!scientific && exponent < 0) {
        out = put_digits((char *) mempcpy(out, "0.0000", 6) - 5 - exponent, mantissa, digits);
    } else {
        const int whole = scientific ? 1 : exponent + 1;
        char *end = put_digits(out + 1, mantissa, digits);
        for (int digit = 0; digit < whole; digit++) {
            out[digit] = out[digit + 1];
        }
        out[whole] = '.';
        out = end;
    }
    while (out[-1] == '0') {
        out--;
    }
    out -= out[-1] == '.';
    if (scientific) {
        out = put_digits(mempcpy(out, exponent < 0 ? "e-" : "e+", 2), abs(exponent), 2);
    }
    return out;
}

static const char *take_digits(const char *at, uint64_t *digits)
{
    for (; (unsigned) (*at - '0') < 10; at++) {
        *digits = 10 * *digits + (unsigned) (*at - '0');
    }
    return at;
}

double spoor_read_real(const char *text, char **end_out)
{
    const char *first = text + (*text == '-');
    uint64_t digits = 0;
    const char *point = take_digits(first, &digits);
    const char *end = *point == '.' ? take_digits(point + 1, &digits) : point;
    /* The digits and the power of ten are both exact, so their quotient is rounded rightly. */
    if (point == first || end - first > 19 || digits > (uint64_t) 1 << 53 ||
        (unsigned char) *end > ' ') {
        return strtod(text, end_out);
    }
    *end_out = (char *) end;
    const double size = (double) (int64_t) digits / powers_of_ten[end - point - (end > point)];
    return size * (double) (1 - 2 * (first - text));
}

bool spoor_parse_real(const char *string, double *value_out)
{
    char *end = NULL;
    *value_out = spoor_read_real(string, &end);
    return end != string && *end == '\0' && isfinite(*value_out);
}

static bool to_integer(double value, int64_t *value_out)
{
    if (!(fabs(value) < 0x1p63) || fabs(value - round(value)) > 1e-6) {
        return false;
    }
    *value_out = llround(value);
    return true;
}

bool spoor_parse_integer(const char *string, int64_t *value_out)
{
    char *end = NULL;
    *value_out = strtoll(string, &end, 10);
    if (end != string && *end == '\0') {
        return *value_out != INT64_MAX && *value_out != INT64_MIN;
    }
    double value = 0;
    return spoor_parse_real(string, &value) && to_integer(value, value_out);
}

bool spoor_parse_quantity(const char *string, int64_t *value_out)
{
    char number[64];
    size_t length = 0;
    for (const char *at = string; *at != '\0'; at++) {
        /* A comma separates thousands only, so that 1,5 is not taken for 15. */
        const bool grouping = *at == ',' && at > string && strspn(at + 1, "0123456789") == 3;
        if (length + 1 == sizeof(number)) {
            return false;
        }
        if (!grouping) {
            number[length++] = (char) tolower((unsigned char) *at);
        }
    }
    number[length] = '\0';
    if (spoor_parse_integer(number, value_out)) {
        return true;
    }
    char *unit = NULL;
    double value = strtod(number, &unit);
    if (unit == number) {
        return false;
    }
    unit += strspn(unit, " ");
    if (*unit == 'k' || *unit == 'm' || *unit == 'g') {
        value *= *unit == 'k' ? 1e3 : *unit == 'm' ? 1e6 : 1e9;
        unit++;
    }
    return (*unit == '\0' || strcmp(unit, "b") == 0 || strcmp(unit, "bp") == 0) &&
           to_integer(value, value_out);
}

bool spoor_ends_with(const char *string, const char *suffix)
{
    const size_t length = strlen(string);
    const size_t suffix_length = strlen(suffix);
    return length >= suffix_length && strcasecmp(string + length - suffix_length, suffix) == 0;
}
