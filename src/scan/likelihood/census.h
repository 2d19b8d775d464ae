/* What kinds of site the data hold, from which the likelihood methods choose their defaults. */
#pragma once

#include "model/site_classes.h"

typedef struct {
    double snps;
    double polarised_snps;
    double mostly_derived_snps; /* Polarised, with the derived allele the commoner. */
    double substitutions;       /* Polarised, and derived in every call. */
    double invariant;           /* The other sites that do not segregate. */
} spoor_census;

spoor_census spoor_census_of(const spoor_tally *tally);

/* True if the fixed differences are many enough to come from an outgroup. Taking some samples out
 * of a larger panel leaves a few such sites too, which say nothing of divergence. */
bool spoor_census_has_divergence(spoor_census census);

/* The smallest minor count that could have been recorded, judging by many SNPs; 1 if few. */
uint32_t spoor_least_minor_count(const spoor_site_classes *classes);
