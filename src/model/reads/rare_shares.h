/* A population's part of the SNPs that the site filter lost. Rare alleles tend to be private, and
 * populations differ in how many they have, so the lost ones are taken to lie as do the rarest of
 * those that were found. */
#pragma once

#include "model/reads/count_prior.h"

enum {
    SPOOR_SHARE_STEPS = 60
};

/* The chance that the population has 0, 1/60 ... all of a rare allele's copies. */
typedef struct {
    double chances[SPOOR_SHARE_STEPS + 1];
} spoor_rare_shares;

/* `whole` is the prior of all the file's samples. `arena` is for scratch, and tells of a failure.
 */
spoor_rare_shares spoor_rare_shares_of(const spoor_data *data, const spoor_count_prior *whole,
                                       spoor_counted counted, spoor_arena *arena);

/* From SNPs by their count among `all` haplotypes, add to those that vary among `size` of them. */
void spoor_share_out(const spoor_rare_shares *shares, const double *sites, uint32_t all,
                     uint32_t size, double *sites_out);
