/* Rows of a population or sample and its value of each variable, under a header that names them. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "io/format.h"
#include "io/lines.h"
#include "model/environment.h"
#include "model/option.h"

#define NAME_WORDS " population pop sample id name "
#define REMARK_WORDS " remark remarks note notes comment comments description "

typedef struct {
    spoor_lines lines;
    spoor_environment *table;
    spoor_strings heading; /* The last, since a title may come first. */
    size_t name_field, width;
    size_t field_of[SPOOR_MOST_VARIABLES];
    spoor_arena arena;
} environment_reader;

static bool is_unknown(const char *field)
{
    return field[0] == '\0' || strcmp(field, "#N/A") == 0 || strcmp(field, ".") == 0 ||
           spoor_lines_is_called(field, " na nan ");
}

static int keep_heading(environment_reader *self, spoor_error *error)
{
    self->heading = (spoor_strings){0};
    for (size_t field = 0; field < self->lines.num_fields; field++) {
        spoor_strings_add(&self->heading, self->lines.fields[field], &self->arena);
    }
    return self->arena.failed ? spoor_no_memory(error) : SPOOR_OK;
}

/* R's row names have an empty heading or none. They are the names, unless text follows them. */
static int name_variables(environment_reader *self, spoor_error *error)
{
    const spoor_lines *lines = &self->lines;
    const spoor_strings heading = self->heading;
    const bool lacks_one = heading.count > 0 && heading.count + 1 == lines->num_fields;
    const bool has_row_names = lacks_one || (heading.count > 0 && heading.items[0][0] == '\0');
    double number = 0;
    self->name_field =
        has_row_names && lines->num_fields > 2 &&
        (spoor_lines_is_called(heading.items[!lacks_one], NAME_WORDS) ||
         (!is_unknown(lines->fields[1]) && spoor_lines_real(lines, 1, "", &number, error)));
    const size_t first = self->name_field;
    const size_t width = self->width =
        heading.count > 0 ? heading.count + lacks_one : lines->num_fields;
    /* Names that are not first are known by their heading, and by being text. */
    for (size_t field = first + 1; heading.count > 0 && field < width && field < lines->num_fields;
         field++) {
        if (self->name_field == first &&
            !spoor_lines_is_called(first < lacks_one ? "" : heading.items[first - lacks_one],
                                   NAME_WORDS) &&
            spoor_lines_is_called(heading.items[field - lacks_one], NAME_WORDS) &&
            spoor_lines_real(lines, field, "", &number, error)) {
            self->name_field = field;
        }
    }
    if (width < first + 2 || width - first - 1 > SPOOR_MOST_VARIABLES) {
        return spoor_lines_fail(lines, error, "expected a name and then 1 to %d variables",
                                SPOOR_MOST_VARIABLES);
    }
    for (size_t field = first; field < width; field++) {
        if (field == self->name_field || (field == 0 && has_row_names)) {
            continue;
        }
        char numbered[32];
        snprintf(numbered, sizeof(numbered), "variable%zu", field);
        const char *name = heading.count > 0 ? heading.items[field - lacks_one] : numbered;
        if (spoor_lines_is_called(name, REMARK_WORDS)) {
            continue;
        }
        const int64_t expected = (int64_t) self->table->variables.count;
        const int64_t added = spoor_names_add(&self->table->variables, name);
        if (added < 0) {
            return spoor_no_memory(error);
        }
        if (added != expected || name[0] == '\0') {
            return spoor_lines_fail(lines, error,
                                    "the header must name each variable once, and "
                                    "has '%s' in column %zu",
                                    name, field + 1);
        }
        self->field_of[added] = field;
    }
    return self->table->variables.count > 0
               ? SPOOR_OK
               : spoor_lines_fail(lines, error, "there are remarks, but no variable");
}

static int add_row(environment_reader *self, spoor_error *error)
{
    const spoor_lines *lines = &self->lines;
    spoor_environment *table = self->table;
    const size_t count = table->variables.count;
    /* Empty fields at the end are dropped in splitting, but spaces cannot part empty ones. */
    if (lines->num_fields > self->width || lines->num_fields <= self->name_field ||
        (lines->num_fields < self->width && lines->separator == ' ')) {
        return spoor_lines_fail(lines, error, "expected %zu fields, but found %zu", self->width,
                                lines->num_fields);
    }
    if (spoor_lines_check_name(lines, self->name_field, "the name", error)) {
        return error->status;
    }
    const size_t known = table->rows.count;
    const int64_t row = spoor_names_add(&table->rows, lines->fields[self->name_field]);
    if (row < 0 || !SPOOR_RESERVE(table->values, table->capacity, table->rows.count * count)) {
        return spoor_no_memory(error);
    }
    for (size_t variable = 0; variable < count; variable++) {
        const char *name = table->variables.items[variable];
        const size_t field = self->field_of[variable];
        double *kept = &table->values[(size_t) row * count + variable];
        double value = NAN;
        if (field < lines->num_fields && !is_unknown(lines->fields[field]) &&
            spoor_lines_real(lines, field, name, &value, error)) {
            return error->status;
        }
        if ((size_t) row < known && *kept != value && !(isnan(*kept) && isnan(value))) {
            return spoor_lines_fail(lines, error, "%s was given another %s above",
                                    lines->fields[self->name_field], name);
        }
        *kept = value;
    }
    return SPOOR_OK;
}

static int read_environment(const char *path, void *content, spoor_error *error)
{
    environment_reader self = {.table = content};
    int status = spoor_lines_open(&self.lines, path, error);
    while (status == SPOOR_OK && spoor_lines_next_row(&self.lines, error)) {
        const bool is_first = self.table->rows.count == 0;
        if (is_first && spoor_lines_is_heading(&self.lines)) {
            status = keep_heading(&self, error);
        } else {
            status = is_first ? name_variables(&self, error) : SPOOR_OK;
            status = status ? status : add_row(&self, error);
        }
    }
    status = status ? status : self.lines.status;
    spoor_lines_close(&self.lines);
    spoor_arena_free(&self.arena);
    return status || self.table->rows.count > 0
               ? status
               : spoor_fail(error, SPOOR_ERR_DATA,
                            "%s: no row has a name and numbers; write categories as 0 and 1", path);
}

static void clear(void *content)
{
    spoor_environment *table = content;
    spoor_names_free(&table->variables);
    spoor_names_free(&table->rows);
    free(table->values);
}

const spoor_format spoor_environment_format = {"environment", sizeof(spoor_environment),
                                               read_environment, clear};
