#include "io/lines.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/numeric.h"
#include "io/field.h"
#include "io/numerals.h"

enum {
    LONGEST_LINE = 1 << 30,
    BYTES_TO_FIND_THE_MARK = 1 << 14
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
    if (lines->number == 0 && lines->status == SPOOR_OK && stream->size > 0) {
        lines->decimal_mark =
            spoor_decimal_mark_of(stream->data, SPOOR_MIN(stream->size, BYTES_TO_FIND_THE_MARK));
    }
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

bool spoor_lines_is_comment(const spoor_lines *lines)
{
    const char *first = lines->fields[0];
    /* A cell that is too narrow for its number shows only hashes. */
    const bool is_overflow = lines->separator != ' ' && lines->num_fields > 1 &&
                             strspn(first, "#") > 3 && first[strspn(first, "#")] == '\0';
    return first[0] == '#' && !spoor_is_error_cell(first) && !is_overflow;
}

bool spoor_lines_next_row(spoor_lines *lines, spoor_error *error)
{
    while (spoor_lines_next(lines, error)) {
        lines->status = spoor_lines_split(lines, error);
        if (lines->num_fields > 0 && !spoor_lines_is_comment(lines)) {
            return lines->status == SPOOR_OK;
        }
    }
    return false;
}

/* Cut one field off `*rest`, which becomes NULL after the last. */
static inline char *cut_field(char **rest, char separator)
{
    char *field = *rest;
    while (*field == ' ') {
        field++;
    }
    char *closing = *field == '"' ? strchr(field + 1, '"') : NULL;
    char *end = strchrnul(closing != NULL ? closing : field, separator);
    *rest = *end == '\0' ? NULL : end + 1;
    while (end > field && end[-1] == ' ') {
        end--;
    }
    /* Text that was pasted from a web page is padded with no-break spaces. */
    while (end - field >= 2 && end[-1] == '\xa0' && end[-2] == '\xc2') {
        end -= 2;
    }
    while (end - field >= 2 && field[0] == '\xc2' && field[1] == '\xa0') {
        field += 2;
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

bool spoor_lines_look_ahead(const spoor_lines *lines, spoor_row_ahead *row)
{
    const spoor_stream *stream =
        lines->borrowed_stream ? lines->borrowed_stream : &lines->own_stream;
    for (row->num_fields = 0; row->num_fields == 0 && row->offset < stream->size;) {
        const char *line = stream->data + row->offset;
        const size_t length = strcspn(line, "\r\n");
        row->offset += length + 1;
        *(char *) mempcpy(row->text, line, SPOOR_MIN(length, sizeof(row->text) - 1)) = '\0';
        const char separator = choose_separator(row->text);
        char *rest = line[0] == '#' ? NULL : row->text;
        for (size_t count = 0; rest != NULL && count < SPOOR_COUNT(row->fields); count++) {
            row->fields[count] = cut_field(&rest, separator);
            row->num_fields = row->fields[count][0] != '\0' ? count + 1 : row->num_fields;
        }
    }
    return row->num_fields > 0;
}

/* R's write.table gives row names no heading. They differ from row to row, and count from 1 unless
 * rows were picked or named. */
static int judge_first_row(spoor_lines *lines, spoor_error *error)
{
    const size_t width = lines->header_width;
    if (spoor_lines_is_heading(lines)) {
        return SPOOR_OK;
    }
    lines->header_width = 0;
    spoor_row_ahead next = {0};
    const bool has_next = lines->num_fields == width + 1 && spoor_lines_look_ahead(lines, &next);
    if (lines->num_fields != width + 1 ||
        (has_next && strcmp(next.fields[0], lines->fields[0]) == 0)) {
        return SPOOR_OK;
    }
    /* A lone column may hold 1,500 and 2,500. */
    const bool may_be_grouped = width == 1 && lines->separator == ',' && !lines->starts_quoted;
    lines->skips_row_names = !may_be_grouped && strcmp(lines->fields[0], "1") == 0 &&
                             (!has_next || strcmp(next.fields[0], "2") == 0);
    return lines->skips_row_names
               ? SPOOR_OK
               : spoor_lines_fail(lines, error,
                                  "the rows have one field more than the header; name every "
                                  "column, or save the table from R with row.names = FALSE");
}

/* The header was as wide, so there is room. */
static void put_in_order(spoor_lines *lines)
{
    char *chosen[SPOOR_MOST_ORDERED];
    for (size_t index = 0; index < lines->num_ordered; index++) {
        const size_t field = lines->order[index];
        chosen[index] =
            field < lines->num_fields ? lines->fields[field] : lines->line + lines->length;
    }
    lines->num_fields = lines->num_ordered;
    memcpy(lines->fields, chosen, lines->num_ordered * sizeof(char *));
}

int spoor_lines_split(spoor_lines *lines, spoor_error *error)
{
    const char separator = lines->separator = choose_separator(lines->line);
    size_t count = 0;
    lines->num_fields = 0;
    lines->starts_quoted = lines->line[0] == '"';
    for (char *rest = lines->line; rest != NULL;) {
        if (!SPOOR_RESERVE(lines->fields, lines->field_capacity, count + 1)) {
            return spoor_no_memory(error);
        }
        lines->fields[count] = cut_field(&rest, separator);
        if (lines->fields[count++][0] != '\0') {
            lines->num_fields = count;
        }
    }
    if ((lines->header_width == 0 && !lines->skips_row_names && lines->num_ordered == 0) ||
        lines->num_fields == 0 || spoor_lines_is_comment(lines)) {
        return SPOOR_OK;
    }
    const int status = lines->header_width > 0 ? judge_first_row(lines, error) : SPOOR_OK;
    if (lines->skips_row_names) {
        memmove(lines->fields, lines->fields + 1, --lines->num_fields * sizeof(char *));
    }
    if (lines->num_ordered > 0 && lines->header_width == 0) {
        put_in_order(lines);
    }
    return status;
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

void spoor_lines_close(spoor_lines *lines)
{
    spoor_stream_close(&lines->own_stream);
    free(lines->fields);
    *lines = (spoor_lines){0};
}
