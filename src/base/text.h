/* Building text, and numbers to and from text. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

/* A string that grows, always terminated. Failure is sticky: check `failed` once, at the end.
 * Start from {0}. */
typedef struct {
    char *data;
    size_t length;
    size_t capacity;
    bool failed;
} spoor_text;

/* Room for `size` more bytes, or NULL. Write there, then give the end to spoor_text_commit. */
char *spoor_text_reserve(spoor_text *text, size_t size);
void spoor_text_commit(spoor_text *text, char *end);

void spoor_text_append(spoor_text *text, const char *bytes, size_t size);
void spoor_text_add(spoor_text *text, const char *string);
void spoor_text_printf(spoor_text *text, const char *format, ...) SPOOR_PRINTF(2);
void spoor_text_clear(spoor_text *text);
void spoor_text_free(spoor_text *text);

static inline const char *spoor_text_string(const spoor_text *text)
{
    return text->data == NULL ? "" : text->data;
}

enum {
    SPOOR_NUMBER_WIDTH = 32
};

/* Write a number, unterminated, in at most SPOOR_NUMBER_WIDTH bytes, and return its end. Reals
 * look as with "%.*g", at a tenth of its cost. */
char *spoor_format_integer(char *out, int64_t value);
char *spoor_format_real(char *out, double value, int digits);

/* Gives what strtod does, and for a plain decimal at a fifth of its cost. */
double spoor_read_real(const char *text, char **end_out);

/* Parse a whole string. Reals must be finite. An integer may be written 1e6 or 100.0. */
bool spoor_parse_real(const char *string, double *value_out);
bool spoor_parse_integer(const char *string, int64_t *value_out);

/* An integer as people type positions and lengths: also 1,000,000, 50kb, 1.5M and 2Gb. */
bool spoor_parse_quantity(const char *string, int64_t *value_out);

/* Ignores letter case. */
bool spoor_ends_with(const char *string, const char *suffix);
