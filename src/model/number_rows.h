/* Rows of numbers, of any lengths: the content of each of SDS's side files. Start from {0}. */
#pragma once

#include <stddef.h>

typedef struct {
    double *values;
    size_t *start; /* Of each row in `values`, and the count of all values last. */
    size_t num_rows;
} spoor_number_rows;

static inline double *spoor_numbers_in(const spoor_number_rows *rows, size_t row)
{
    return rows->values + rows->start[row];
}

static inline size_t spoor_row_length(const spoor_number_rows *rows, size_t row)
{
    return rows->start[row + 1] - rows->start[row];
}
