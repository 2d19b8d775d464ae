/* The share of a trait's loci that have 2N|s| over 10, from how young their alleles are. Selection
 * of either sign makes an allele younger than its frequency suggests (Maruyama 1974). Weaker
 * selection hardly shows in an inferred tree, so it cannot be told from none. */
#pragma once

#include "base/error.h"

/* The simulated alleles that stand for that class are log-uniform between these. */
#define SPOOR_DFE_LEAST_STRONG 10.0
#define SPOOR_DFE_MOST_STRONG 100.0

enum {
    SPOOR_DFE_TRAIT,
    SPOOR_DFE_CONTROL,
    SPOOR_DFE_NEUTRAL, /* These two are simulated. */
    SPOOR_DFE_STRONG,
    SPOOR_NUM_DFE_KINDS
};

typedef struct {
    size_t locus;    /* The trait's allele that it goes with. */
    double log_odds; /* Of its frequency. */
    double log_age;
} spoor_dated_allele;

/* Start from {0}. Each locus has one allele of the trait, and at least one of each other kind. */
typedef struct {
    spoor_dated_allele *items;
    size_t count, capacity;
} spoor_dated_alleles;

typedef struct {
    double estimate, low, high;
    double z, p_value; /* Against a share of 0. */
} spoor_strong_share;

/* The trait's share against its controls, and theirs against the neutral simulations. Sorts the
 * alleles. SPOOR_ERR_UNSUITED if the loci are too few. */
int spoor_fit_trait_dfe(spoor_dated_alleles alleles[SPOOR_NUM_DFE_KINDS], uint64_t seed,
                        spoor_strong_share shares_out[2], spoor_error *error);
