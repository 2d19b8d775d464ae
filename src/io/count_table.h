/* Small tables of counts with named columns, such as people type for MK and HKA tests. */
#pragma once

#include "io/lines.h"

enum {
    SPOOR_MOST_COUNT_COLUMNS = 12
};

typedef struct {
    spoor_lines lines;
    const char *name; /* Of the current row: its first other column, or else its number. */
    double values[SPOOR_MOST_COUNT_COLUMNS]; /* As `columns` lists them; NaN if absent or NA. */
    size_t num_others; /* Columns that are not listed, that of the name among them. */

    const char *const *columns;
    size_t num_required;
    int fields[SPOOR_MOST_COUNT_COLUMNS];
    int name_field;
    size_t num_fields;
    size_t num_rows;
    char number[32];
} spoor_count_table;

/* Find the header, past any title. `columns` are in lower case without punctuation and end with
 * NULL; the first `num_required` must have a value in every row. Close `lines` even on failure. */
int spoor_count_table_open(spoor_count_table *table, const char *path, const char *const *columns,
                           size_t num_required, spoor_error *error);

/* Read a row of numbers that are not negative, passing over one named Total. False at the end or on
 * failure: see lines.status. */
bool spoor_count_table_next(spoor_count_table *table, spoor_error *error);

/* Fail unless the value in a column is a whole number, or absent. */
int spoor_count_table_check_whole(const spoor_count_table *table, size_t column,
                                  spoor_error *error);
