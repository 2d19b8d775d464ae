/* Each base's score: -log10 of the p-value of its own rate, negative if that is above neutral. */
#pragma once

#include "divergence/rates/lineage.h"

/* Columns recur, so their scores are kept for a while. All are tried at one grid of rates, whose
 * chances of substitution are worked out once. */
typedef struct {
    spoor_pruning pruning;
    spoor_columns seen;
    double *known; /* The scores of those. */
    size_t capacity;
    spoor_base_matrix *chances; /* By rate and node. */
    int num_rates, neutral;
    double *logs; /* By rate and column of a batch. */
    spoor_tile_likelihoods *tiles;
    uint32_t *numbers; /* In `seen`, of the last block's columns. */
    size_t number_capacity;
    spoor_arena arena;
} spoor_base_scorer;

/* Borrows `lineage`. Each is false if memory ran out; free the scorer in any case. */
bool spoor_base_scorer_start(spoor_base_scorer *self, const spoor_tested_lineage *lineage);

/* Column i then has the score known[numbers[i]]. */
bool spoor_base_scorer_add(spoor_base_scorer *self, const spoor_aligned_block *block);

void spoor_base_scorer_free(spoor_base_scorer *self);
