/* One allele's frequency through time, given its samples and a value of s. */
#pragma once

#include "methods/series/hmm.h"

typedef struct {
    double time;
    uint32_t replicate;
    double mean, low, high;
    double derived, called; /* The alleles that were sampled then. */
} spoor_path_step;

/* For the SNP in a lane of a block: steps by replicate and time, in `arena`, at each point and
 * between. NULL if memory ran out. */
spoor_path_step *spoor_path_infer(const spoor_series_hmm *hmm, const spoor_series_block *block,
                                  size_t lane, double s, double level, spoor_arena *arena,
                                  size_t *count_out);
