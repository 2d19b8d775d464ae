#include "model/row_counts.h"

#include <assert.h>

void spoor_row_counts_add(spoor_row_counts *counts, const spoor_table *rows)
{
    counts->num_rows += rows->num_rows;
    const int column = spoor_table_find(rows, "reason");
    for (size_t row = 0; column >= 0 && row < rows->num_rows; row++) {
        const char *reason = spoor_table_row(rows, row)[column].text;
        const int64_t number = reason == NULL ? -1 : spoor_names_add(&counts->reasons, reason);
        assert(number < SPOOR_MOST_REASONS);
        if (number >= 0) {
            counts->with_reason[number]++;
        }
    }
}

size_t spoor_rows_with_reason(const spoor_row_counts *counts, const char *reason)
{
    const int64_t number = spoor_names_find(&counts->reasons, reason);
    return number < 0 ? 0 : counts->with_reason[number];
}

void spoor_row_counts_free(spoor_row_counts *counts)
{
    spoor_names_free(&counts->reasons);
    *counts = (spoor_row_counts){0};
}
