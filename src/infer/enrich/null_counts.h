/* How many regions touched each set in the draws, and the p-values and q-values that follow. */
#pragma once

#include <stdint.h>

#include "base/memory.h"

typedef struct {
    size_t num_sets, num_regions, num_draws;
    size_t num_bins;
    int32_t *least; /* The count of each set's first bin. The outermost bins take all beyond. */
    uint32_t *bins;
    double *sums;
} spoor_null_counts;

/* The bins lie around `typical`, the counts of any one draw. Check the arena. */
spoor_null_counts spoor_null_counts_start(size_t num_sets, size_t num_regions,
                                          const int32_t *typical, spoor_arena *arena);

/* Add some draws, each a row of counts. */
void spoor_null_counts_add(spoor_null_counts *self, const int32_t *counts, size_t num_draws);

/* False if memory ran out. */
bool spoor_null_counts_judge(const spoor_null_counts *self, const int32_t *observed,
                             double *p_values_out, double *q_values_out);
