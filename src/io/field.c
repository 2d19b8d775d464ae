#include "io/field.h"

#include <string.h>

bool spoor_field_needs_guard(const char *text)
{
    while (*text == '\'') {
        text++;
    }
    double number = 0;
    return text[0] == '"' ||
           ((text[0] == '=' || text[0] == '@' || text[0] == '+' || text[0] == '-') &&
            text[1] != '\0' && !spoor_parse_real(text, &number));
}

char *spoor_format_field(char *out, const char *text)
{
    *out = '\'';
    out += spoor_field_needs_guard(text);
    for (; *text != '\0'; text++) {
        *out++ = (char) ((unsigned char) *text < ' ' ? ' ' : *text);
    }
    return out;
}

void spoor_text_add_field(spoor_text *text, const char *field)
{
    char *out = spoor_text_reserve(text, strlen(field) + 1);
    if (out != NULL) {
        spoor_text_commit(text, spoor_format_field(out, field));
    }
}
