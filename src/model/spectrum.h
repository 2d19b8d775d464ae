/* The frequency spectrum of a full sample, estimated from sites that may be folded or have calls
 * missing. A spectrum is size + 1 shares, by derived count, that add up to 1. */
#pragma once

#include "base/kernel.h"
#include "model/site_classes.h"

/* What is made of sites that vary in the full sample but not among their calls. */
typedef enum {
    SPOOR_UNSEEN_IGNORED, /* As if there were none, which is how the CLR test is defined. */
    SPOOR_UNSEEN_INFERRED /* Allowed for, so that missing calls do not cost rare variants. */
} spoor_unseen_sites;

/* The spectrum of greatest likelihood, by EM, in classes->size + 1 shares. Counts 0 and `size`
 * get a share only if some class does not segregate in that way. Folded classes fix only the sum
 * of two mirrored shares, which is then divided as at constant size. */
int spoor_spectrum_estimate(const spoor_site_classes *classes, spoor_unseen_sites unseen,
                            double *shares_out, spoor_error *error);

/* The spectrum of `smaller` haplotypes drawn from the sample; `room` holds size + 1 numbers. */
void spoor_spectrum_project(const double *shares, uint32_t size, uint32_t smaller, double *room,
                            double *shares_out);

/* The spectrum of `size` haplotypes that some classes, of that size or more, imply. */
int spoor_spectrum_estimate_at(const spoor_site_classes *classes, spoor_unseen_sites unseen,
                               uint32_t size, double *shares_out, spoor_error *error);

/* Scale size + 1 numbers to add up to 1, unless all are 0. */
void spoor_spectrum_normalise(double *shares, uint32_t size);

/* A spectrum as a file states it: classes, perhaps of several sample sizes, and their weights. */
typedef struct {
    spoor_site_classes classes;
    bool folded;
    /* SweepFinder2 does not give the sample size, and stops one short of it if there are no
     * substitutions. The classes then take the last count for the size. */
    bool open_ended;
    /* A BalLeRMix configuration, which weighs SNPs against substitutions and says no more: the
     * middle class stands for every SNP. */
    bool lacks_frequencies;
} spoor_stated_spectrum;

/* From the spectrum of `size` haplotypes to that of one fewer. The two must not overlap. */
SPOOR_DECLARE_KERNEL(void, spoor_spectrum_drop_one, const double *from, int size, double *to);

/* Multiply size + 1 shares by their gains, which are used up, and scale them to add up to 1.
 * Returns the largest change. */
SPOOR_DECLARE_KERNEL(double, spoor_spectrum_reweigh, double *gains, uint32_t size, double *shares);

/* The probability of the band's class under a spectrum of size + 1 shares. */
SPOOR_DECLARE_KERNEL(double, spoor_class_probability, const spoor_class_band *band,
                     const double *shares, uint32_t size);

enum {
    SPOOR_BAND_BLOCK = 8
};

/* Some sites in a round of EM. Their chance is that of the first band or, if they stand for unseen
 * sites, of neither band. Bands start and end at multiples of SPOOR_BAND_BLOCK. */
typedef struct {
    double sites;
    bool unseen;
    spoor_class_band bands[2];
} spoor_spectrum_term;

/* Add each term's bands to the gains, times its sites over its chance. A mirrored band has the
 * second of each pair of arrays, in which each share has had its mirror image added. */
SPOOR_DECLARE_KERNEL(void, spoor_spectrum_credit, const spoor_spectrum_term *terms, size_t count,
                     double *const shares[2], double *const gains[2]);
