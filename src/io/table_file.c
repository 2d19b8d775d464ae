#include "io/table_file.h"

#include <stdlib.h>
#include <string.h>

#include "base/host.h"
#include "base/numeric.h"
#include "base/parallel.h"
#include "io/field.h"
#include "io/lines.h"
#include "store/output.h"

enum {
    USUAL_DIGITS = 7,
    ROWS_PER_BATCH = 2048
};

static char *format_cell(char *out, const spoor_column *column, spoor_cell cell)
{
    if (column->type == SPOOR_REAL && !isnan(cell.real)) {
        return spoor_format_real(out, cell.real, column->digits ? column->digits : USUAL_DIGITS);
    }
    if (column->type == SPOOR_INTEGER && cell.integer != SPOOR_NA_INTEGER) {
        return spoor_format_integer(out, cell.integer);
    }
    if (column->type == SPOOR_TEXT && cell.text != NULL) {
        return spoor_format_field(out, cell.text);
    }
    return mempcpy(out, "NA", 2);
}

void spoor_table_format_header(const spoor_table *table, spoor_text *text)
{
    for (size_t column = 0; column < table->num_columns; column++) {
        spoor_text_add_field(text, table->columns[column].name);
        spoor_text_add(text, column + 1 < table->num_columns ? "\t" : "\n");
    }
}

void spoor_table_format_rows(const spoor_table *table, size_t first, size_t count, spoor_text *text)
{
    for (size_t row = first; row < first + count && table->num_columns > 0; row++) {
        const spoor_cell *cells = spoor_table_row(table, row);
        size_t room = table->num_columns * (SPOOR_NUMBER_WIDTH + 1);
        for (size_t column = 0; column < table->num_columns; column++) {
            if (table->columns[column].type == SPOOR_TEXT && cells[column].text != NULL) {
                room += strlen(cells[column].text);
            }
        }
        char *out = spoor_text_reserve(text, room);
        if (out == NULL) {
            return;
        }
        for (size_t column = 0; column < table->num_columns; column++) {
            out = format_cell(out, &table->columns[column], cells[column]);
            *out++ = '\t';
        }
        out[-1] = '\n';
        spoor_text_commit(text, out);
    }
}

typedef struct {
    const spoor_table *table;
    spoor_text *texts; /* By worker. */
    spoor_table_writer *writer;
    bool needs_header;
} writing;

static int format_batch(void *context, size_t batch, int worker, spoor_error *error)
{
    const writing *self = context;
    spoor_text text = self->texts[worker];
    spoor_text_clear(&text);
    if (batch == 0 && self->needs_header) {
        spoor_table_format_header(self->table, &text);
    }
    const size_t first = batch * ROWS_PER_BATCH;
    const size_t count = SPOOR_MIN(ROWS_PER_BATCH, self->table->num_rows - first);
    spoor_table_format_rows(self->table, first, count, &text);
    self->texts[worker] = text;
    return text.failed ? spoor_no_memory(error) : SPOOR_OK;
}

static int write_batch(void *context, size_t batch, int worker, spoor_error *error)
{
    (void) batch;
    (void) error;
    const writing *self = context;
    spoor_output_write(&self->writer->output, self->texts[worker].data, self->texts[worker].length);
    return SPOOR_OK;
}

int spoor_table_writer_add(spoor_table_writer *writer, const spoor_table *part, spoor_error *error)
{
    const int width = spoor_parallel_width();
    writing self = {part, calloc((size_t) width, sizeof(spoor_text)), writer, !writer->has_header};
    writer->has_header = true;
    const size_t num_batches = writer->output.failure ? 0 : part->num_rows / ROWS_PER_BATCH + 1;
    const int status =
        self.texts == NULL || part->lost_text
            ? spoor_no_memory(error)
            : spoor_parallel_ordered(num_batches, format_batch, write_batch, &self, error);
    for (int worker = 0; self.texts != NULL && worker < width; worker++) {
        spoor_text_free(&self.texts[worker]);
    }
    free(self.texts);
    return status;
}

int spoor_table_write(const spoor_table *table, const char *path, spoor_error *error)
{
    spoor_table_writer writer = {0};
    const locale_t hosts = spoor_host_enter();
    int status = spoor_output_open(&writer.output, path, error);
    status = status ? status : spoor_table_writer_add(&writer, table, error);
    status = spoor_output_close(&writer.output, status, error);
    spoor_host_leave(hosts);
    return status;
}

static const spoor_column *find_known(const spoor_column *known, const char *name)
{
    static const spoor_column chrom = {"chrom", SPOOR_TEXT};
    for (; known != NULL && known->name != NULL; known++) {
        if (strcasecmp(known->name, name) == 0) {
            return known;
        }
    }
    return strcasecmp(name, chrom.name) == 0 ? &chrom : NULL;
}

static bool is_not_available(const char *field)
{
    return field[0] == '\0' || (field[0] == 'N' && strcmp(field, "NA") == 0);
}

/* A column taken for real turns out to hold text. */
static int demote_to_text(spoor_table *table, size_t column, spoor_error *error)
{
    table->columns[column].type = SPOOR_TEXT;
    for (size_t row = 0; row < table->num_rows; row++) {
        spoor_cell *cell = &spoor_table_row(table, row)[column];
        const double value = cell->real;
        char number[SPOOR_NUMBER_WIDTH + 1];
        *spoor_format_real(number, value, 15) = '\0';
        cell->text = isnan(value) ? NULL : spoor_table_intern(table, number);
    }
    return table->lost_text ? spoor_no_memory(error) : SPOOR_OK;
}

static int read_cell(const spoor_lines *lines, const spoor_column *known, size_t index,
                     spoor_table *table, spoor_error *error)
{
    const spoor_column *column = &table->columns[index];
    spoor_cell *cell = &spoor_table_row(table, table->num_rows - 1)[index];
    const char *field = lines->fields[index];
    if (column->type == SPOOR_INTEGER) {
        return spoor_lines_integer(lines, index, column->name, &cell->integer, error);
    }
    if (column->type == SPOOR_REAL) {
        char *end = NULL;
        cell->real = spoor_read_real(field, &end);
        if (*end == '\0' && (lines->decimal_mark != ',' || !isfinite(cell->real))) {
            return SPOOR_OK;
        }
        const int status = spoor_lines_real(lines, index, column->name, &cell->real, error);
        if (status == SPOOR_OK || find_known(known, column->name) != NULL ||
            spoor_is_error_cell(field)) {
            return status;
        }
        if (demote_to_text(table, index, error) != SPOOR_OK) {
            return error->status;
        }
    }
    cell->text = spoor_table_intern(table, field);
    return cell->text == NULL ? spoor_no_memory(error) : SPOOR_OK;
}

static int read_header(spoor_lines *lines, const spoor_column *known, spoor_table *table,
                       spoor_error *error)
{
    table->num_columns = 0;
    spoor_lines_take_heading(lines, SPOOR_CONTIG_KEYWORDS);
    for (size_t field = 0; field < lines->num_fields; field++) {
        const spoor_column *column = find_known(known, lines->fields[field]);
        if (column != NULL && spoor_table_find(table, column->name) >= 0) {
            return spoor_lines_fail(lines, error, "there are two columns '%s'", column->name);
        }
        if (spoor_table_add_column(table, column ? *column : (spoor_column){lines->fields[field]}) <
            0) {
            return spoor_no_memory(error);
        }
    }
    return SPOOR_OK;
}

static int read_row(const spoor_lines *lines, const spoor_column *known, spoor_table *table,
                    spoor_error *error)
{
    if (lines->num_fields > table->num_columns) {
        return spoor_lines_fail(lines, error, "%zu fields, but the header has %zu",
                                lines->num_fields, table->num_columns);
    }
    int status = spoor_table_add_rows(table, 1) == NULL ? spoor_no_memory(error) : SPOOR_OK;
    for (size_t field = 0; status == SPOOR_OK && field < lines->num_fields; field++) {
        if (!is_not_available(lines->fields[field])) {
            status = read_cell(lines, known, field, table, error);
        }
    }
    return status;
}

/* Whether what was taken for the header was a title, as this line does better: it names more of the
 * known columns, or as many and is the wider. */
static bool follows_title(const spoor_lines *lines, const spoor_column *known,
                          const spoor_table *table)
{
    if (table->num_rows > 0 || !spoor_lines_is_heading(lines)) {
        return false;
    }
    int lead = 0;
    for (size_t field = 0; field < lines->num_fields; field++) {
        lead += find_known(known, lines->fields[field]) != NULL;
    }
    for (size_t column = 0; column < table->num_columns; column++) {
        lead -= find_known(known, table->columns[column].name) != NULL;
    }
    return lead > 0 || (lead == 0 && lines->num_fields > table->num_columns);
}

static int read_rows(spoor_lines *lines, const spoor_column *known, spoor_table *table,
                     spoor_error *error)
{
    if (!spoor_lines_next_row(lines, error)) {
        return lines->status != SPOOR_OK
                   ? lines->status
                   : spoor_fail(error, SPOOR_ERR_DATA, "%s: the table is empty", lines->path);
    }
    int status = read_header(lines, known, table, error);
    while (status == SPOOR_OK && spoor_lines_next_row(lines, error)) {
        status = follows_title(lines, known, table) ? read_header(lines, known, table, error)
                                                    : read_row(lines, known, table, error);
    }
    return status != SPOOR_OK ? status : lines->status;
}

int spoor_table_read(const char *path, const spoor_column *known, spoor_table **table_out,
                     spoor_error *error)
{
    spoor_lines lines;
    spoor_table *table = spoor_table_create(NULL);
    int status = spoor_lines_open(&lines, path, error);
    if (status == SPOOR_OK) {
        status = table == NULL ? spoor_no_memory(error) : read_rows(&lines, known, table, error);
    }
    spoor_lines_close(&lines);
    if (status != SPOOR_OK) {
        spoor_table_free(table);
        return status;
    }
    *table_out = table;
    return SPOOR_OK;
}
