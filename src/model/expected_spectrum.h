/* The neutral spectrum that one population's history of sizes leads us to expect. */
#pragma once

#include "model/demography.h"

/* The expected length, in generations, of the branches above 0, 1 .. size of `size` haplotypes;
 * the first and last are 0. Times the mutation rate, these are sites per base. The epochs are a
 * deme's: oldest first, the oldest constant and without a start, the newest ending at the time of
 * sampling. Allocates nothing, and takes time in proportion to size^1.5. */
void spoor_expected_branch_lengths(const spoor_epoch *epochs, size_t num_epochs, uint32_t size,
                                   double *lengths_out);

/* The same for a whole history, which must be a single line of descent without migration; others
 * are refused as unsuited. *present_size_out is the size of the sampled deme. */
int spoor_history_branch_lengths(const spoor_demography *demography, uint32_t size,
                                 double *lengths_out, double *present_size_out, spoor_error *error);
