/* Names and numbers as a reader sees them, in figures and on the page. */
#pragma once

#include "base/memory.h"
#include "base/text.h"

/* Add a name with its control characters, and its high bytes if it is not UTF-8, as '?'. */
void spoor_text_add_legible(spoor_text *text, const char *name);

/* The same, escaped so that it stays text within an element or a quoted attribute. */
void spoor_text_add_escaped(spoor_text *text, const char *name);

void spoor_text_add_base64(spoor_text *text, const char *bytes, size_t size);

/* The width in Helvetica, Arial and their likes. It is tabled so that a layout needs no font and
 * is the same on every machine. */
double spoor_type_width(const char *string, double size);

/* Formatted text in `arena`; empty if memory ran out, which the arena records. */
const char *spoor_say(spoor_arena *arena, const char *format, ...) SPOOR_PRINTF(2);

/* A name such as low_mutation, with spaces for its underscores. */
const char *spoor_say_in_words(spoor_arena *arena, const char *name);

/* A name, without its middle if it has more than `most` bytes. */
const char *spoor_say_briefly(spoor_arena *arena, const char *name, size_t most);

/* A contig within a phrase: "chr2", but "contig 2". */
const char *spoor_say_contig(spoor_arena *arena, const char *name);

/* A population beside others, of which the one without a name is all of them together. */
static inline const char *spoor_say_group(const char *name)
{
    return name == NULL || name[0] == '\0' ? "Whole sample" : name;
}

/* Returned by value, to be used within an expression. */
typedef struct {
    char text[64];
} spoor_phrase;

/* 1,234.50, with a true minus sign. */
spoor_phrase spoor_say_fixed(double value, int decimals);

/* Rounded to `digits` significant digits or a whole number: 12,345, 0.0123, 1.2e−8; a dash for
 * NaN. */
spoor_phrase spoor_say_number(double value, int digits);

typedef struct {
    const char *name;
    double bases;
} spoor_length_unit;

/* Of bp, kb, Mb and Gb, the largest that `bases` reaches. */
spoor_length_unit spoor_unit_for(double bases);

/* 1.25 Mb. */
spoor_phrase spoor_say_length(double bases);
