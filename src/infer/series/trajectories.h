/* The frequencies of a few SNPs through time, as a table. */
#pragma once

#include "infer/series/snp_tests.h"

extern const spoor_column spoor_series_trajectory_columns[];

/* Add the steps of the SNPs in some rows of `snps`. The table borrows its texts. */
int spoor_series_add_trajectories(const spoor_series_testing *testing, const spoor_table *snps,
                                  const size_t *rows, size_t count, spoor_table *trajectories,
                                  spoor_error *error);
