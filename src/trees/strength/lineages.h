/* Counts of lineages in an allele's tree. */
#pragma once

#include "model/allele_evidence.h"

/* Add `weight` to the counts at each of some rising times, for every branch that is there then:
 * counts[time * stride] if all its called tips are carriers, and the next if not. `missing` may be
 * NULL. */
int spoor_count_lineages(const spoor_local_tree *tree, const uint64_t *derived,
                         const uint64_t *missing, const double *times, size_t num_times,
                         float weight, size_t stride, float *counts, spoor_error *error);
