/* Principal components of the allele frequencies of pools, one for each population. */
#pragma once

#include "infer/pca/components.h"

/* Start from {.least_frequency = F}. */
typedef struct {
    double least_frequency;
    uint32_t num_pools;
    size_t num_snps;
    double *products; /* Of the standardised frequencies, by pair; the lower triangle. */
    double *noise;    /* By pool: the part of its squares that is due to sampling. */
    double *deviations;
    size_t *num_missing;
    spoor_arena arena;
} spoor_pool_covariance;

/* Take the SNPs that are common enough and read in half of the pools, off the sex chromosomes. */
int spoor_pool_covariance_add(spoor_pool_covariance *self, const spoor_contig *contig,
                              spoor_error *error);

/* Find up to `wanted` components, once. They belong to the arena of `self`. */
int spoor_pool_components_fit(spoor_pool_covariance *self, size_t wanted,
                              spoor_components *components_out, spoor_error *error);
