/* What kinds of site the data hold, from which the likelihood methods choose their defaults. */
#pragma once

#include "model/method.h"
#include "model/site_classes.h"

typedef struct {
    double snps;
    double polarised_snps;
    double mostly_derived_snps; /* Polarised, with the derived allele the commoner. */
    double substitutions;       /* Polarised, and derived in every call. */
    double invariant;           /* The other sites that do not segregate. */
    double differences;         /* Between two haplotypes, on average. */
} spoor_census;

spoor_census spoor_census_of(const spoor_tally *tally);

/* True if the input holds the fixed differences from an outgroup. Taking some samples out of a
 * larger VCF leaves a few such sites too, which say nothing of divergence. */
bool spoor_has_divergence(const spoor_study *study);

/* The smallest counts among some SNPs. */
typedef struct {
    double snps;
    uint32_t derived, minor;
} spoor_rarest;

spoor_rarest spoor_rarest_counts(const spoor_site_classes *classes);

/* True if the SNPs are so many that rarer ones must have been filtered out. */
bool spoor_shows_filter(spoor_rarest rarest);

/* True if there is a class of substitutions, or else of invariant sites. */
bool spoor_has_fixed_class(const spoor_site_classes *classes, bool substituted);

/* The classes of the spectrum that an option names, if any, as they apply to the study. The caller
 * frees them, even on failure. */
int spoor_stated_classes(const spoor_file *spectrum, const spoor_study *study,
                         spoor_site_classes *classes_out, spoor_error *error);

/* Tell the user of the sites, if any, that a stated spectrum rules out. */
void spoor_note_impossible_sites(spoor_table *notes, double sites);
