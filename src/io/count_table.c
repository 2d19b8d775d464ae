#include "io/count_table.h"

#include <math.h>
#include <string.h>

#include "base/text.h"

#define LARGEST_COUNT 2e9

enum {
    MOST_TITLE_LINES = 20
};

/* True if the current line names every required column. */
static bool match_header(spoor_count_table *table)
{
    const spoor_lines *lines = &table->lines;
    size_t num_found = 0;
    memset(table->fields, -1, sizeof(table->fields));
    table->name_field = -1;
    table->num_others = lines->num_fields;
    table->num_fields = lines->num_fields;
    bool named = false;
    for (int field = 0; field < (int) lines->num_fields; field++) {
        char word[32];
        spoor_lines_keyword(lines->fields[field], word, sizeof(word));
        size_t column = 0;
        while (table->columns[column] != NULL && strcmp(table->columns[column], word) != 0) {
            column++;
        }
        if (table->columns[column] != NULL) {
            num_found += column < table->num_required && table->fields[column] < 0;
            table->fields[column] = field;
            table->num_others--;
        } else if (!named) {
            named = strcmp(word, "gene") == 0 || strcmp(word, "locus") == 0;
            table->name_field = named || table->name_field < 0 ? field : table->name_field;
        }
    }
    return num_found == table->num_required;
}

int spoor_count_table_open(spoor_count_table *table, const char *path, const char *const *columns,
                           size_t num_required, spoor_error *error)
{
    *table = (spoor_count_table){.columns = columns, .num_required = num_required};
    spoor_lines *lines = &table->lines;
    spoor_lines_open(lines, path, error);
    for (int tried = 0; tried < MOST_TITLE_LINES && spoor_lines_next(lines, error);) {
        lines->status = spoor_lines_split(lines, error);
        tried += lines->num_fields > 0 && lines->fields[0][0] != '#';
        if (lines->status == SPOOR_OK && match_header(table)) {
            return SPOOR_OK;
        }
    }
    if (lines->status == SPOOR_OK) {
        spoor_text wanted = {0};
        for (size_t column = 0; column < num_required; column++) {
            spoor_text_printf(&wanted, " %s", columns[column]);
        }
        lines->status = spoor_fail(error, SPOOR_ERR_UNSUITED, "%s: no header has the columns%s",
                                   lines->path, spoor_text_string(&wanted));
        spoor_text_free(&wanted);
    }
    return lines->status;
}

static int read_value(spoor_count_table *table, size_t column, spoor_error *error)
{
    const spoor_lines *lines = &table->lines;
    const size_t field = (size_t) table->fields[column];
    double *value = &table->values[column];
    *value = NAN;
    const char *text = field < lines->num_fields ? lines->fields[field] : "";
    if (column >= table->num_required && (text[0] == '\0' || strcasecmp(text, "NA") == 0)) {
        return SPOOR_OK;
    }
    const int status = spoor_lines_real(lines, field, table->columns[column], value, error);
    return status != SPOOR_OK || (*value >= 0 && *value <= LARGEST_COUNT)
               ? status
               : spoor_lines_fail(lines, error, "%s is %s, and must be from 0 to %g",
                                  table->columns[column], text, LARGEST_COUNT);
}

static bool is_total(const spoor_count_table *table)
{
    return (size_t) table->name_field < table->lines.num_fields &&
           spoor_lines_is_called(table->lines.fields[table->name_field], " total totals ");
}

bool spoor_count_table_next(spoor_count_table *table, spoor_error *error)
{
    spoor_lines *lines = &table->lines;
    bool found = spoor_lines_next_row(lines, error);
    while (found && table->num_rows > 0 && is_total(table)) {
        found = spoor_lines_next_row(lines, error);
    }
    if (!found) {
        if (lines->status == SPOOR_OK && table->num_rows == 0) {
            lines->status = spoor_lines_fail(lines, error, "the table has no rows");
        }
        return false;
    }
    if (lines->num_fields > table->num_fields) {
        lines->status = spoor_lines_fail(lines, error, "%zu fields, but the header has %zu",
                                         lines->num_fields, table->num_fields);
    }
    for (size_t column = 0; lines->status == SPOOR_OK && table->columns[column] != NULL; column++) {
        lines->status = read_value(table, column, error);
    }
    *spoor_format_integer(table->number, (int64_t) ++table->num_rows) = '\0';
    const size_t name = (size_t) table->name_field;
    table->name = name < lines->num_fields ? lines->fields[name] : table->number;
    return lines->status == SPOOR_OK;
}

int spoor_count_table_check_whole(const spoor_count_table *table, size_t column, spoor_error *error)
{
    const double value = table->values[column];
    return value > floor(value)
               ? spoor_lines_fail(&table->lines, error, "%s is %g, not a whole number",
                                  table->columns[column], value)
               : SPOOR_OK;
}
