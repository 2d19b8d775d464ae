#include "report/typeset.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <jansson.h>

#include "base/numeric.h"

#define MINUS "−"

static const char *entity_for(char byte)
{
    switch (byte) {
    case '&':
        return "&amp;";
    case '<':
        return "&lt;";
    case '>':
        return "&gt;";
    case '"':
        return "&quot;";
    default:
        return NULL;
    }
}

static void add_name(spoor_text *text, const char *name, bool escape)
{
    json_t *as_utf8 = json_string(name);
    for (const char *at = name; *at != '\0'; at++) {
        const unsigned char byte = (unsigned char) *at;
        if (byte < ' ' || (byte >= 0x80 && as_utf8 == NULL)) {
            spoor_text_add(text, "?");
        } else if (escape && entity_for(*at) != NULL) {
            spoor_text_add(text, entity_for(*at));
        } else {
            spoor_text_append(text, at, 1);
        }
    }
    json_decref(as_utf8);
}

void spoor_text_add_legible(spoor_text *text, const char *name)
{
    add_name(text, name, false);
}

void spoor_text_add_escaped(spoor_text *text, const char *name)
{
    add_name(text, name, true);
}

void spoor_text_add_base64(spoor_text *text, const char *bytes, size_t size)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    char *out = spoor_text_reserve(text, size / 3 * 4 + 4);
    if (out == NULL) {
        return;
    }
    for (size_t at = 0; at < size; at += 3) {
        uint32_t bits = 0;
        for (size_t byte = at; byte < at + 3; byte++) {
            bits = bits << 8 | (byte < size ? (unsigned char) bytes[byte] : 0);
        }
        for (size_t digit = 0; digit < 4; digit++) {
            *out++ = (char) (at + digit <= size ? digits[bits >> (18 - 6 * digit) & 63] : '=');
        }
    }
    spoor_text_commit(text, out);
}

double spoor_type_width(const char *string, double size)
{
    /* Hundredths of the size, from ' ' to '~'. */
    static const uint8_t widths[] = {
        28, 28, 36, 56, 56, 89, 67, 19, 33, 33, 39, 58, 28, 33,  28, 28, 56, 56, 56,
        56, 56, 56, 56, 56, 56, 56, 28, 28, 58, 58, 58, 56, 102, 67, 67, 72, 72, 67,
        61, 78, 72, 28, 50, 67, 56, 83, 72, 78, 67, 78, 72, 67,  61, 72, 67, 94, 67,
        67, 61, 28, 28, 28, 47, 56, 33, 56, 56, 50, 56, 56, 28,  56, 56, 22, 22, 50,
        22, 83, 56, 56, 56, 56, 33, 50, 28, 56, 50, 72, 50, 50,  50, 33, 26, 33, 58};
    const unsigned other_letter = 62;
    unsigned total = 0;
    for (const unsigned char *at = (const unsigned char *) string; *at != '\0'; at++) {
        if (*at >= ' ' && *at <= '~') {
            total += widths[*at - ' '];
        } else if (*at >= 0xc0) {
            total += other_letter;
        }
    }
    return total * size / 100;
}

const char *spoor_say(spoor_arena *arena, const char *format, ...)
{
    char *said = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&said, format, arguments);
    va_end(arguments);
    if (length < 0) {
        arena->failed = true;
        return "";
    }
    const char *kept = spoor_arena_copy_text(arena, said);
    free(said);
    return kept == NULL ? "" : kept;
}

const char *spoor_say_in_words(spoor_arena *arena, const char *name)
{
    char *words = spoor_arena_copy_text(arena, name);
    for (char *joint = words; joint != NULL && (joint = strchr(joint, '_')) != NULL;) {
        *joint = ' ';
    }
    return words != NULL ? words : "";
}

/* Back to the first byte of a UTF-8 character. */
static size_t start_of_letter(const char *text, size_t at)
{
    while (at > 0 && (text[at] & 0xc0) == 0x80) {
        at--;
    }
    return at;
}

const char *spoor_say_briefly(spoor_arena *arena, const char *name, size_t most)
{
    const size_t length = strlen(name);
    return length <= most ? name
                          : spoor_say(arena, "%.*s…%s", (int) start_of_letter(name, most / 2), name,
                                      name + start_of_letter(name, length - most / 3));
}

const char *spoor_say_contig(spoor_arena *arena, const char *name)
{
    return strlen(name) < 4 ? spoor_say(arena, "contig %s", name) : name;
}

spoor_phrase spoor_say_fixed(double value, int decimals)
{
    char digits[40];
    snprintf(digits, sizeof(digits), "%.*f", decimals, fabs(value));
    spoor_phrase phrase = {0};
    char *out =
        value < 0 && strpbrk(digits, "123456789") ? stpcpy(phrase.text, MINUS) : phrase.text;
    const size_t whole = strcspn(digits, ".");
    for (size_t at = 0; digits[at] != '\0'; at++) {
        if (at > 0 && at < whole && (whole - at) % 3 == 0) {
            *out++ = ',';
        }
        *out++ = digits[at];
    }
    return phrase;
}

static spoor_phrase without_trailing_zeros(spoor_phrase phrase)
{
    for (size_t end = strlen(phrase.text);
         strchr(phrase.text, '.') != NULL && strchr("0.", phrase.text[end - 1]) != NULL;) {
        phrase.text[--end] = '\0';
    }
    return phrase;
}

spoor_phrase spoor_say_number(double value, int digits)
{
    if (!isfinite(value)) {
        return (spoor_phrase){"–"};
    }
    char rounded[40];
    snprintf(rounded, sizeof(rounded), "%.*e", digits - 1, value);
    char *exponent_mark = strchr(rounded, 'e');
    const int exponent = (int) strtol(exponent_mark + 1, NULL, 10);
    if (exponent >= -4 && exponent < 12) {
        return without_trailing_zeros(spoor_say_fixed(value, SPOOR_MAX(digits - 1 - exponent, 0)));
    }
    *exponent_mark = '\0';
    spoor_phrase phrase =
        without_trailing_zeros(spoor_say_fixed(strtod(rounded, NULL), digits - 1));
    const size_t length = strlen(phrase.text);
    snprintf(phrase.text + length, sizeof(phrase.text) - length, "e%s%d", exponent < 0 ? MINUS : "",
             abs(exponent));
    return phrase;
}

spoor_length_unit spoor_unit_for(double bases)
{
    static const spoor_length_unit units[] = {{"bp", 1}, {"kb", 1e3}, {"Mb", 1e6}, {"Gb", 1e9}};
    size_t index = SPOOR_COUNT(units) - 1;
    while (index > 0 && bases < units[index].bases) {
        index--;
    }
    return units[index];
}

spoor_phrase spoor_say_length(double bases)
{
    const spoor_length_unit unit = spoor_unit_for(bases);
    spoor_phrase phrase;
    snprintf(phrase.text, sizeof(phrase.text), "%.40s %s",
             spoor_say_number(bases / unit.bases, 3).text, unit.name);
    return phrase;
}
