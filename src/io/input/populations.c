#include "io/input/populations.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/numeric.h"
#include "base/text.h"
#include "io/lines.h"

enum {
    MOST_COLUMNS = 256
};

typedef struct {
    size_t line, first_cell, num_cells;
    size_t shift; /* 1 for a header that R wrote, which has no cell above the row names. */
} row;

/* The whole file, since its layout shows only in all its rows together. */
typedef struct {
    const char *path;
    spoor_names texts;
    const char **cells;
    size_t num_cells, cell_capacity;
    row *rows;
    size_t num_rows, row_capacity;
    size_t num_columns;

    const row *header; /* NULL if there is none. */
    size_t first_row;
    size_t sample_column;
    bool in_order; /* Rows stand for the data's samples, whatever they call them. */
} population_table;

bool spoor_sample_list_assign(spoor_sample_list *list, size_t sample, const char *population)
{
    const int64_t index = spoor_names_add(&list->populations, population);
    if (index < 0 || !SPOOR_RESERVE(list->population_of, list->capacity, sample + 1)) {
        return false;
    }
    while (list->num_assigned <= sample) {
        list->population_of[list->num_assigned++] = -1;
    }
    list->population_of[sample] = (int32_t) index;
    return true;
}

void spoor_sample_list_free(spoor_sample_list *list)
{
    spoor_names_free(&list->names);
    spoor_names_free(&list->populations);
    free(list->population_of);
    free(list->pool_sizes);
    *list = (spoor_sample_list){0};
}

int64_t spoor_pool_number(const char *name)
{
    int64_t number = -1;
    return strncasecmp(name, "pool", 4) == 0 && spoor_parse_integer(name + 4, &number) &&
                   number >= 0
               ? number
               : -1;
}

static const char *cell(const population_table *self, const row *from, size_t column)
{
    return column >= from->shift && column - from->shift < from->num_cells
               ? self->cells[from->first_cell + column - from->shift]
               : "";
}

static bool add_row(population_table *self, const spoor_lines *lines)
{
    const size_t count = SPOOR_MIN(lines->num_fields, MOST_COLUMNS);
    if (!SPOOR_RESERVE(self->rows, self->row_capacity, self->num_rows + 1) ||
        !SPOOR_RESERVE(self->cells, self->cell_capacity, self->num_cells + count)) {
        return false;
    }
    self->rows[self->num_rows++] = (row){lines->number, self->num_cells, count};
    for (size_t field = 0; field < count; field++) {
        const int64_t text = spoor_names_add(&self->texts, lines->fields[field]);
        if (text < 0) {
            return false;
        }
        self->cells[self->num_cells++] = self->texts.items[text];
    }
    return true;
}

static bool names_samples(const char *heading)
{
    return spoor_lines_is_called(heading,
                                 " sample samples sampleid samplename id iid fid id1 ind indiv "
                                 "individual individuals name accession isolate strain pool ");
}

static int load(population_table *self, const spoor_names *samples, spoor_error *error)
{
    spoor_lines lines;
    spoor_lines_open(&lines, self->path, error);
    while (spoor_lines_next(&lines, error)) {
        /* A name may hold spaces or commas of its own. */
        char *whole = lines.line;
        const bool is_name = spoor_names_find(samples, whole) >= 0;
        lines.status = is_name ? SPOOR_OK : spoor_lines_split(&lines, error);
        const spoor_lines fields =
            is_name ? (spoor_lines){.number = lines.number, .fields = &whole, .num_fields = 1}
                    : lines;
        if (lines.status != SPOOR_OK || fields.num_fields == 0) {
            continue;
        }
        const char *first = fields.fields[0];
        const bool is_comment = spoor_lines_is_comment(&fields) && !names_samples(first) &&
                                spoor_names_find(samples, first) < 0;
        if (!is_comment && !add_row(self, &fields)) {
            lines.status = spoor_no_memory(error);
        }
    }
    const int status = lines.status;
    spoor_lines_close(&lines);
    return status;
}

static size_t count_known(const population_table *self, size_t column, const spoor_names *samples)
{
    size_t count = 0;
    for (size_t index = 0; index < self->num_rows; index++) {
        count += spoor_names_find(samples, cell(self, &self->rows[index], column)) >= 0;
    }
    return count;
}

static bool names_populations(const char *heading)
{
    return spoor_lines_is_called(heading, " pop population ");
}

/* Whether a row is a header with one cell too few, as R writes it above row names. */
static bool lacks_first_heading(const population_table *self, const row *candidate)
{
    bool has_populations = false;
    for (size_t column = 0; column < candidate->num_cells; column++) {
        has_populations |= names_populations(cell(self, candidate, column));
    }
    return candidate->num_cells + 1 == self->num_columns &&
           !names_samples(cell(self, candidate, self->sample_column)) &&
           (self->sample_column == 0
                ? has_populations
                : names_samples(cell(self, candidate, self->sample_column - 1)));
}

/* Find the header, if a row before the first known sample looks like one. */
static void find_header(population_table *self, const spoor_names *samples)
{
    for (size_t index = 0; index < SPOOR_MIN(self->num_rows, 8); index++) {
        row *candidate = &self->rows[index];
        const char *name = cell(self, candidate, self->sample_column);
        if (spoor_names_find(samples, name) >= 0) {
            return;
        }
        candidate->shift = lacks_first_heading(self, candidate);
        if (candidate->shift > 0 || names_samples(name) ||
            (*name == '\0' && names_populations(cell(self, candidate, self->sample_column + 1)))) {
            self->header = candidate;
            self->first_row = index + 1;
        }
    }
}

/* Row numbers may pass for the names of samples that are numbered. */
static bool starts_with_row_numbers(const population_table *self)
{
    const row *top = self->rows;
    return self->num_rows > 1 && self->num_columns > 2 &&
           (top->num_cells + 1 == self->num_columns
                ? names_samples(cell(self, top, 0))
                : *cell(self, top, 0) == '\0' && names_samples(cell(self, top, 1)));
}

/* Turn pool2 into 2, as the data have it; unless a number shows that the table counts otherwise. */
static void number_pools(population_table *self, const spoor_names *pools)
{
    const size_t column = starts_with_row_numbers(self);
    for (int renames = 0; renames < 2; renames++) {
        for (size_t index = 0; index < self->num_rows; index++) {
            const row *own = &self->rows[index];
            const int64_t number = spoor_pool_number(cell(self, own, column));
            if (number == 0 || number > (int64_t) pools->count) {
                return;
            }
            if (renames && number > 0) {
                self->cells[own->first_cell + column] = pools->items[number - 1];
            }
        }
    }
}

static int find_layout(population_table *self, const spoor_sample_list *data, spoor_error *error)
{
    for (size_t index = self->num_rows / 2; index < self->num_rows; index++) {
        self->num_columns = SPOOR_MAX(self->num_columns, self->rows[index].num_cells);
    }
    if (data->nameless && data->pool_sizes != NULL) {
        number_pools(self, &data->names);
    }
    size_t most_known = 0;
    const size_t first = self->sample_column =
        starts_with_row_numbers(self) && count_known(self, 1, &data->names) > 0;
    for (size_t column = first; column < (data->nameless ? first + 1 : self->num_columns);
         column++) {
        const size_t known = count_known(self, column, &data->names);
        self->sample_column = known > most_known ? column : self->sample_column;
        most_known = SPOOR_MAX(known, most_known);
    }
    find_header(self, &data->names);
    const bool is_poplabels = self->header != NULL &&
                              spoor_lines_is_called(cell(self, self->header, 2), " group ") &&
                              spoor_lines_is_called(cell(self, self->header, 3), " sex ");
    self->in_order = most_known == 0 && (data->nameless || data->in_order || is_poplabels) &&
                     self->num_columns > 1 && self->num_rows - self->first_row == data->names.count;
    if (most_known > 0 || self->in_order) {
        return SPOOR_OK;
    }
    if (self->first_row == self->num_rows) {
        return spoor_fail(error, SPOOR_ERR_DATA, "%s: no samples are listed", self->path);
    }
    return spoor_fail(error, SPOOR_ERR_DATA,
                      "%s names none of the input's %zu samples: it has '%s', and the input '%s'",
                      self->path, data->names.count, cell(self, &self->rows[self->first_row], 0),
                      data->names.items[0]);
}

static bool has_all(const population_table *self, size_t column, const spoor_names *wanted)
{
    for (size_t name = 0; name < wanted->count; name++) {
        size_t index = self->first_row;
        while (index < self->num_rows &&
               spoor_names_find(wanted, cell(self, &self->rows[index], column)) != (int64_t) name) {
            index++;
        }
        if (index == self->num_rows) {
            return false;
        }
    }
    return true;
}

static int find_named_column(const population_table *self, const char *name, size_t *column_out,
                             spoor_error *error)
{
    int64_t number = 0;
    const bool numbered = spoor_parse_integer(name, &number);
    for (*column_out = 0; *column_out < self->num_columns; ++*column_out) {
        if (numbered
                ? number == (int64_t) *column_out + 1
                : self->header && strcasecmp(cell(self, self->header, *column_out), name) == 0) {
            return SPOOR_OK;
        }
    }
    return spoor_fail(error, SPOOR_ERR_USAGE, "%s has no column '%s'", self->path, name);
}

/* The best column for the populations; `num_columns` if there are only names. */
static size_t choose_column(const population_table *self, spoor_population_query query)
{
    const row *last = &self->rows[self->num_rows - 1];
    size_t best = self->num_columns;
    int best_score = -1;
    for (size_t column = 0; column < self->num_columns; column++) {
        if (column == self->sample_column) {
            continue;
        }
        const bool is_titled =
            self->header != NULL &&
            (query.headings != NULL
                 ? spoor_lines_is_called(cell(self, self->header, column), query.headings)
                 : names_populations(cell(self, self->header, column)));
        const bool repeats_name = cell(self, last, column) == cell(self, last, self->sample_column);
        const int score = 8 * has_all(self, column, query.wanted) + 4 * is_titled +
                          2 * !repeats_name + (column > self->sample_column);
        /* PLINK's lists give each name twice. */
        const bool is_twin =
            repeats_name && cell(self, &self->rows[self->first_row], column) ==
                                cell(self, &self->rows[self->first_row], self->sample_column);
        if (score > best_score && (!is_twin || is_titled)) {
            best = column;
            best_score = score;
        }
    }
    return best;
}

static int add_members(const population_table *self, const spoor_sample_list *data, size_t column,
                       const char *stem, spoor_sample_list *table, spoor_error *error)
{
    bool has_begun = self->header != NULL || self->in_order;
    for (size_t index = self->first_row; index < self->num_rows; index++) {
        const row *current = &self->rows[index];
        const char *name = self->in_order ? data->names.items[index - self->first_row]
                                          : cell(self, current, self->sample_column);
        const char *population = column < self->num_columns ? cell(self, current, column) : stem;
        if (*name == '\0' && has_begun && *population != '\0') {
            return spoor_fail(error, SPOOR_ERR_DATA, "%s:%zu: the sample is missing", self->path,
                              current->line);
        }
        has_begun |= spoor_names_find(&data->names, name) >= 0;
        const bool is_title = !has_begun && current->num_cells != self->num_columns;
        if (is_title || *population == '\0' || strcmp(population, "NA") == 0) {
            continue;
        }
        if (spoor_is_error_cell(name) ||
            (spoor_is_error_cell(population) && spoor_names_find(&data->names, name) >= 0)) {
            return spoor_fail(error, SPOOR_ERR_DATA,
                              "%s:%zu: '%s' is a spreadsheet's error and not a name", self->path,
                              current->line, spoor_is_error_cell(name) ? name : population);
        }
        const size_t sample = table->names.count;
        if (spoor_names_add(&table->names, name) >= 0 && table->names.count == sample) {
            return spoor_fail(error, SPOOR_ERR_DATA, "%s:%zu: sample '%s' is listed twice",
                              self->path, current->line, name);
        }
        if (table->names.count == sample || !spoor_sample_list_assign(table, sample, population)) {
            return spoor_no_memory(error);
        }
    }
    return SPOOR_OK;
}

int spoor_populations_read(const char *path, const spoor_sample_list *data,
                           spoor_population_query query, spoor_sample_list *table,
                           spoor_error *error)
{
    population_table self = {.path = path};
    char *stem = spoor_path_stem(path);
    int status = stem == NULL ? spoor_no_memory(error) : load(&self, &data->names, error);
    if (status == SPOOR_OK) {
        status = find_layout(&self, data, error);
    }
    size_t column = 0;
    if (status == SPOOR_OK && query.column != NULL) {
        status = find_named_column(&self, query.column, &column, error);
    } else if (status == SPOOR_OK) {
        column = choose_column(&self, query);
    }
    if (status == SPOOR_OK) {
        status = add_members(&self, data, column, stem, table, error);
    }
    free(stem);
    free(self.cells);
    free(self.rows);
    spoor_names_free(&self.texts);
    return status;
}
