/* Users' text as one field of a table, where it must stay text. */
#pragma once

#include "base/text.h"

/* Write it, unterminated, in at most one more byte than its own, and return the end. Control
 * characters become spaces, and an apostrophe goes before what a spreadsheet would take for a
 * formula or for the start of a quotation. */
char *spoor_format_field(char *out, const char *text);
void spoor_text_add_field(spoor_text *text, const char *field);

bool spoor_field_needs_guard(const char *text);

/* 1 if a field that was read starts with such an apostrophe, and else 0. */
static inline size_t spoor_field_guard_length(const char *field)
{
    return field[0] == '\'' && spoor_field_needs_guard(field);
}
