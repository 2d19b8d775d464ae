/* A SNP's s from the haplotypes around it, and the test of neutrality that goes with it: the SNP's
 * score against those of neutral alleles of its frequency, simulated under the history. */
#pragma once

#include "infer/finemap/strength.h"

/* The mean of ln s, as told by the haplotypes within `reach` bases. NaN if they have too few SNPs.
 */
int spoor_snp_score(const spoor_contig *contig, size_t site, bool is_fixed, int64_t reach,
                    const spoor_known_rates *rates, double *score_out, spoor_error *error);

/* The distribution of s itself, from all the haplotypes that bear on it. */
int spoor_snp_strength(const spoor_contig *contig, size_t site, bool is_fixed,
                       const spoor_known_rates *rates, spoor_sweep_strength *strength_out,
                       spoor_error *error);

/* The chance of so high a score, from neutral ones that are sorted; NaN if they are too few. */
double spoor_score_p_value(const double *neutral, size_t count, double score);
