/* Tests for selection on a trait, from the trees of its SNPs. Each permutes the effects among the
 * SNPs, so it does not matter that the trees are imperfect, nor that derived alleles lean one way.
 */
#pragma once

#include "base/error.h"
#include "trees/polygenic/estimators.h"

#define SPOOR_MOST_TRAIT_INTERVALS 20

typedef struct {
    double effect; /* Of the derived allele. */
    double frequency[SPOOR_NUM_ESTIMATORS][SPOOR_MOST_TRAIT_INTERVALS + 1];
    double tip_contrast;
    /* The log likelihood ratio is about slope s + curvature s^2. */
    double slope, curvature;
    int64_t contig, position;
} spoor_trait_locus;

/* One for each estimator comes first: T_X of Edge and Coop (2019). */
enum {
    SPOOR_TRAIT_SDS = SPOOR_NUM_ESTIMATORS,
    SPOOR_TRAIT_GRADIENT,
    SPOOR_NUM_TRAIT_TESTS
};

typedef struct {
    double statistic; /* T_X; for the others, a z-score among the permutations. */
    double p_value;
} spoor_trait_test;

typedef struct {
    spoor_trait_test tests[SPOOR_NUM_TRAIT_TESTS];
    /* The rise in log fitness for a unit of the trait, as PALM has it (Stern et al. 2021). */
    double gradient, gradient_error;
} spoor_trait_results;

int spoor_test_trait(const spoor_trait_locus *loci, size_t count, size_t num_intervals,
                     size_t num_permutations, uint64_t seed, spoor_trait_results *results_out,
                     spoor_error *error);
