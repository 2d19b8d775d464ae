#include "io/lines.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "io/field.h"
#include "model/mask_set.h"

enum {
    LONGEST_LINE = 1 << 30
};

int spoor_lines_open(spoor_lines *lines, const char *path, spoor_error *error)
{
    *lines = (spoor_lines){0};
    lines->status = spoor_stream_open(&lines->own_stream, path, false, error);
    lines->path = lines->own_stream.name;
    return lines->status;
}

spoor_lines spoor_lines_of(spoor_stream *stream)
{
    return (spoor_lines){.path = stream->name, .borrowed_stream = stream};
}

bool spoor_lines_next(spoor_lines *lines, spoor_error *error)
{
    spoor_stream *stream = lines->borrowed_stream ? lines->borrowed_stream : &lines->own_stream;
    size_t length = 0;
    while (lines->status == SPOOR_OK && (stream->size > 0 || !stream->ended)) {
        char *line = stream->data;
        length += strcspn(line + length, "\r\n");
        if (length < stream->size && line[length] == '\0') {
            lines->status = spoor_fail(error, SPOOR_ERR_DATA,
                                       "%s: binary or UTF-16; save it as UTF-8 text", lines->path);
        } else if (length > LONGEST_LINE) {
            lines->status = spoor_lines_fail(lines, error, "the next line is over 1 GB long");
        } else if (length + 1 >= stream->size && !stream->ended) {
            /* One byte past the line's end tells CR from CRLF. */
            lines->status = spoor_stream_extend(stream, error);
        } else {
            const bool crlf = line[length] == '\r' && line[length + 1] == '\n';
            spoor_stream_consume(stream, length + (length < stream->size) + crlf);
            line[length] = '\0';
            lines->line = line;
            lines->length = length;
            lines->num_fields = 0;
            lines->number++;
            return true;
        }
    }
    return false;
}

bool spoor_lines_next_row(spoor_lines *lines, spoor_error *error)
{
    while (spoor_lines_next(lines, error)) {
        lines->status = spoor_lines_split(lines, error);
        if (lines->num_fields > 0 && lines->fields[0][0] != '#') {
            return lines->status == SPOOR_OK;
        }
    }
    return false;
}

/* Cut one field off `*rest`, which becomes NULL after the last. */
static char *cut_field(char **rest, char separator)
{
    char *field = *rest + strspn(*rest, " ");
    char *closing = *field == '"' ? strchr(field + 1, '"') : NULL;
    char *end = strchrnul(closing != NULL ? closing : field, separator);
    *rest = *end == '\0' ? NULL : end + 1;
    while (end > field && end[-1] == ' ') {
        end--;
    }
    const bool quoted = closing != NULL && end[-1] == '"';
    end[-quoted] = '\0';
    return field + quoted + spoor_field_guard_length(field + quoted);
}

static size_t count_runs(const char *text, char letter)
{
    size_t count = 0;
    for (; *text != '\0'; text++) {
        count += text[0] == letter && text[1] != letter && text[1] != '\0';
    }
    return count;
}

static char choose_separator(const char *line)
{
    if (strchr(line, '\t') != NULL) {
        return '\t';
    }
    line += strspn(line, " ");
    const char mark = strchr(line, ';') != NULL ? ';' : ',';
    const char *first = strchr(line, mark);
    /* In "1 rs1;rs2 0.5 100" the semicolon belongs to a name. */
    const bool spaced = first == NULL || (memchr(line, ' ', (size_t) (first - line)) != NULL &&
                                          count_runs(line, ' ') > count_runs(line, mark) + 1);
    return spaced ? ' ' : mark;
}

int spoor_lines_split(spoor_lines *lines, spoor_error *error)
{
    const char separator = choose_separator(lines->line);
    size_t count = 0;
    lines->num_fields = 0;
    for (char *rest = lines->line; rest != NULL;) {
        if (!SPOOR_RESERVE(lines->fields, lines->field_capacity, count + 1)) {
            return spoor_no_memory(error);
        }
        lines->fields[count] = cut_field(&rest, separator);
        if (lines->fields[count++][0] != '\0') {
            lines->num_fields = count;
        }
    }
    return SPOOR_OK;
}

int spoor_lines_fail(const spoor_lines *lines, spoor_error *error, const char *format, ...)
{
    char message[sizeof(error->message)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof(message), format, arguments);
    va_end(arguments);
    return spoor_fail(error, SPOOR_ERR_DATA, "%s:%zu: %s", lines->path, lines->number, message);
}

static int fail_number(const spoor_lines *lines, size_t field, const char *what, const char *kind,
                       spoor_error *error)
{
    return field < lines->num_fields
               ? spoor_lines_fail(lines, error, "%s is '%.40s', not %s", what, lines->fields[field],
                                  kind)
               : spoor_lines_fail(lines, error, "%s (column %zu) is missing", what, field + 1);
}

int spoor_lines_integer(const spoor_lines *lines, size_t field, const char *what,
                        int64_t *value_out, spoor_error *error)
{
    return field < lines->num_fields && spoor_parse_integer(lines->fields[field], value_out)
               ? SPOOR_OK
               : fail_number(lines, field, what, "a whole number", error);
}

int spoor_lines_real(const spoor_lines *lines, size_t field, const char *what, double *value_out,
                     spoor_error *error)
{
    return field < lines->num_fields && spoor_parse_real(lines->fields[field], value_out)
               ? SPOOR_OK
               : fail_number(lines, field, what, "a number", error);
}

int spoor_lines_position(const spoor_lines *lines, size_t field, int64_t *position_out,
                         spoor_error *error)
{
    const int status = spoor_lines_integer(lines, field, "the position", position_out, error);
    return status == SPOOR_OK && (*position_out < 0 || *position_out > SPOOR_FARTHEST_POSITION)
               ? fail_number(lines, field, "the position", "a place on a contig", error)
               : status;
}

bool spoor_lines_is_heading(const spoor_lines *lines)
{
    for (size_t field = 0; field < lines->num_fields; field++) {
        const char *text = lines->fields[field];
        double number = 0;
        /* A row with 1,500 or 0,25 must be refused, and not passed over. */
        if (spoor_parse_real(text, &number) ||
            (isdigit((unsigned char) text[0]) && text[strspn(text, "0123456789,.")] == '\0')) {
            return false;
        }
    }
    return true;
}

void spoor_lines_keyword(const char *name, char *word_out, size_t size)
{
    for (; *name != '\0' && size > 1; name++) {
        if (isalnum((unsigned char) *name)) {
            *word_out++ = (char) tolower((unsigned char) *name);
            size--;
        }
    }
    *word_out = '\0';
}

bool spoor_lines_is_called(const char *name, const char *keywords)
{
    char word[32] = " ";
    spoor_lines_keyword(name, word + 1, sizeof(word) - 2);
    word[strlen(word)] = ' ';
    return strstr(keywords, word) != NULL;
}

size_t spoor_lines_find(const spoor_lines *lines, const char *keywords)
{
    size_t field = 0;
    while (field < lines->num_fields && !spoor_lines_is_called(lines->fields[field], keywords)) {
        field++;
    }
    return field;
}

void spoor_lines_close(spoor_lines *lines)
{
    spoor_stream_close(&lines->own_stream);
    free(lines->fields);
    *lines = (spoor_lines){0};
}
