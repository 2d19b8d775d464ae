/* Principal components of dosages, each SNP centred and divided by sqrt(2p(1 - p)). */
#pragma once

#include "infer/pca/dosages.h"

/* Under this share of the variance, a component is only rounding. */
#define SPOOR_LEAST_SHARE 1e-6

enum {
    SPOOR_MOST_COMPONENTS = 32
};

typedef struct {
    size_t count;
    uint32_t num_used;
    size_t num_fitted;                    /* SNPs. */
    double shares[SPOOR_MOST_COMPONENTS]; /* Of the variance of those. */
    /* A row of individuals for each component: its unit eigenvector, which is 0 for those not used;
     * and where everyone lies along it, by their called SNPs. */
    double *vectors, *coordinates;
} spoor_components;

/* Find up to `wanted` components of the used individuals, whom the SNPs' counts must describe. */
int spoor_components_fit(const spoor_dosages *dosages, const bool *is_used, size_t wanted,
                         spoor_arena *arena, spoor_components *components_out, spoor_error *error);

/* Regress every SNP on the first `count` components. `z_out` gets a row of SNPs for each, with NaN
 * where the used individuals are all alike. */
int spoor_components_regress(const spoor_dosages *dosages, const spoor_components *components,
                             size_t count, double *z_out, spoor_error *error);
