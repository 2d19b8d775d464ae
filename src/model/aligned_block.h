/* A stretch of an alignment of species. */
#pragma once

#include "base/numeric.h"

typedef struct {
    const char *contig;
    size_t num_columns;
    /* By column: twice the position of the reference's base, and one more for the gaps after it. */
    const int64_t *places;
    /* By species; NULL if it is absent. A column has a bit for each of A, C, G and T that its
     * letter rules out, so a gap is 0. */
    const uint8_t *const *rows;
} spoor_aligned_block;

/* The columns from the reference's base `start` to its base `end`. */
static inline void spoor_block_span(const spoor_aligned_block *block, int64_t start, int64_t end,
                                    size_t *first_out, size_t *end_out)
{
    *first_out = spoor_lower_bound(block->places, block->num_columns, 2 * start);
    *end_out = spoor_lower_bound(block->places, block->num_columns, 2 * end + 1);
}
