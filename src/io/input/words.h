/* The words and numbers of a line that is decoded in place. The text must be padded as a stream's
 * window is, and each line end in a newline. */
#pragma once

#include <math.h>
#include <strings.h>

#include "io/input/site.h"

/* A decimal number, or -inf. Returns its end, and leaves NaN if there is none. */
static inline const char *spoor_scan_real(const char *text, float *value_out)
{
    static const double tenths[] = {1,    1e-1, 1e-2,  1e-3,  1e-4,  1e-5,  1e-6,  1e-7,
                                    1e-8, 1e-9, 1e-10, 1e-11, 1e-12, 1e-13, 1e-14, 1e-15};
    const double sign = *text == '-' ? -1 : 1;
    const char *at = text + (*text == '-' || *text == '+');
    const char *first = at;
    double value = 0;
    for (; (unsigned) (*at - '0') < 10; at++) {
        value = 10 * value + (*at - '0');
    }
    const bool has_point = *at == '.';
    int64_t fraction = 0;
    size_t places = 0;
    for (at += has_point; (unsigned) (*at - '0') < 10; at++) {
        fraction = places < 15 ? 10 * fraction + (*at - '0') : fraction;
        places += places < 15;
    }
    if (at == first + has_point) {
        const bool is_infinite = strncasecmp(first, "inf", 3) == 0;
        *value_out = is_infinite ? (float) sign * INFINITY : NAN;
        return is_infinite ? first + 3 : text;
    }
    value += (double) fraction * tenths[places];
    const char *digits = at + 1 + (at[1] == '-' || at[1] == '+');
    if ((*at | 0x20) == 'e' && (unsigned) (*digits - '0') < 10) {
        double power = 0;
        for (; (unsigned) (*digits - '0') < 10; digits++) {
            power = 10 * power + (*digits - '0');
        }
        value *= value == 0 ? 1 : exp10(at[1] == '-' ? -power : power);
        at = digits;
    }
    *value_out = (float) (sign * fmin(value, 1e38));
    return at;
}

/* Tables are parted by tabs, spaces, commas or semicolons, and their words may be quoted. */
static inline bool spoor_parts_words(char letter)
{
    const uint64_t parting =
        1ULL << '\t' | 1ULL << ' ' | 1ULL << ',' | 1ULL << ';' | 1ULL << '\r' | 1ULL << '"';
    return (uint8_t) letter < 64 && parting >> letter & 1;
}

static inline bool spoor_ends_word(char letter)
{
    return letter == '\n' || spoor_parts_words(letter);
}

static inline const char *spoor_skip_partings(const char *text)
{
    while (spoor_parts_words(*text)) {
        text++;
    }
    return text;
}

/* Take the word at *text, which is empty at the line's end, and move on to the next. */
static inline spoor_span spoor_take_word(const char **text)
{
    const char *end = *text;
    while (!spoor_ends_word(*end)) {
        end++;
    }
    const spoor_span word = {*text, (size_t) (end - *text)};
    *text = spoor_skip_partings(end);
    return word;
}
