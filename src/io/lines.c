#include "io/lines.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <htslib/bgzf.h>

#include "base/memory.h"
#include "base/text.h"

enum {
    READ_SIZE = 1 << 16,
    LONGEST_LINE = 1 << 30
};

int spoor_lines_open(spoor_lines *lines, const char *path, spoor_error *error)
{
    *lines = (spoor_lines){.path = path, .file = bgzf_open(path, "r")};
    if (lines->file == NULL) {
        lines->status = spoor_fail(error, SPOOR_ERR_IO, "%s: %s", path, strerror(errno));
    }
    return lines->status;
}

static int refill(spoor_lines *lines, spoor_error *error)
{
    if (lines->next > 0) {
        lines->filled -= lines->next;
        memmove(lines->buffer, lines->buffer + lines->next, lines->filled);
        lines->next = 0;
    }
    if (lines->filled > LONGEST_LINE) {
        return spoor_lines_fail(lines, error, "the next line is over 1 GB long");
    }
    if (!SPOOR_RESERVE(lines->buffer, lines->buffer_capacity, lines->filled + READ_SIZE + 1)) {
        return spoor_no_memory(error);
    }
    char *fresh = lines->buffer + lines->filled;
    const ssize_t got = bgzf_read(lines->file, fresh, READ_SIZE);
    if (got < 0) {
        return spoor_fail(error, SPOOR_ERR_DATA, "%s: truncated or damaged after line %zu",
                          lines->path, lines->number);
    }
    if (memchr(fresh, '\0', (size_t) got) != NULL) {
        return spoor_fail(error, SPOOR_ERR_DATA, "%s: binary or UTF-16; save it as UTF-8 text",
                          lines->path);
    }
    lines->filled += (size_t) got;
    lines->buffer[lines->filled] = '\0';
    lines->exhausted = got == 0;
    return SPOOR_OK;
}

bool spoor_lines_next(spoor_lines *lines, spoor_error *error)
{
    size_t length = 0;
    for (; lines->status == SPOOR_OK; lines->status = refill(lines, error)) {
        if (lines->buffer == NULL) {
            continue;
        }
        char *line = lines->buffer + lines->next;
        const size_t available = lines->filled - lines->next;
        length += strcspn(line + length, "\r\n");
        /* One byte past the line's end tells CR from CRLF. */
        if (length + 1 >= available && !lines->exhausted) {
            continue;
        }
        if (available == 0) {
            return false;
        }
        lines->next += length + (length < available);
        lines->next += line[length] == '\r' && line[length + 1] == '\n';
        line[length] = '\0';
        const size_t mark = lines->number++ == 0 && strncmp(line, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
        lines->line = line + mark;
        lines->length = length - mark;
        lines->num_fields = 0;
        return true;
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
    return field + quoted;
}

int spoor_lines_split(spoor_lines *lines, spoor_error *error)
{
    const char *separator = "\t;, ";
    while (*separator != ' ' && strchr(lines->line, *separator) == NULL) {
        separator++;
    }
    size_t count = 0;
    lines->num_fields = 0;
    for (char *rest = lines->line; rest != NULL;) {
        if (!SPOOR_RESERVE(lines->fields, lines->field_capacity, count + 1)) {
            return spoor_no_memory(error);
        }
        lines->fields[count] = cut_field(&rest, *separator);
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

bool spoor_lines_is_heading(const spoor_lines *lines)
{
    for (size_t field = 0; field < lines->num_fields; field++) {
        double number = 0;
        if (spoor_parse_real(lines->fields[field], &number)) {
            return false;
        }
    }
    return true;
}

void spoor_lines_close(spoor_lines *lines)
{
    if (lines->file != NULL) {
        bgzf_close(lines->file);
    }
    free(lines->buffer);
    free(lines->fields);
    *lines = (spoor_lines){0};
}
