/* What a method's rows came to over the whole genome, kept up as they pass. Start from {0}. */
#pragma once

#include "model/table.h"

enum {
    SPOOR_MOST_REASONS = 16
};

typedef struct {
    size_t num_rows;
    size_t num_contigs;  /* Those that gave a row. */
    spoor_names reasons; /* The words of the `reason` column, if there is one. */
    size_t with_reason[SPOOR_MOST_REASONS];
} spoor_row_counts;

/* Count the rows and their reasons. */
void spoor_row_counts_add(spoor_row_counts *counts, const spoor_table *rows);

size_t spoor_rows_with_reason(const spoor_row_counts *counts, const char *reason);

void spoor_row_counts_free(spoor_row_counts *counts);
