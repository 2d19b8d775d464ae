/* What the admixed sequences show in each bin, sixteen at a time.
 *
 * With phase a sequence is a haplotype. Without it an individual gives two: the first has a
 * telling allele if either copy does, and the second if both do. */
#pragma once

#include "infer/tracts/bins.h"

enum {
    SPOOR_ALL_CALLED = 256
};

enum {
    SPOOR_SEEN_CALLED, /* The share of the bin's SNPs, out of SPOOR_ALL_CALLED. */
    SPOOR_SEEN_PRIVATE,
    SPOOR_NUM_SEEN_ALONE, /* The rest need archaics. */
    SPOOR_SEEN_MAJOR = SPOOR_NUM_SEEN_ALONE,
    SPOOR_SEEN_NO_MAJOR,
    SPOOR_SEEN_MINOR,
    SPOOR_SEEN_NO_MINOR,
    /* 0 or 1, as common SNPs are too linked to count: it has the archaics' allele at all of them,
     * or lacks one. */
    SPOOR_SEEN_MATCH,
    SPOOR_SEEN_MISMATCH,
    SPOOR_NUM_SEEN
};

typedef struct {
    uint16_t of[SPOOR_NUM_SEEN][SPOOR_GROUP];
} spoor_bin_counts;

/* The lanes of a group that are in use. */
static inline size_t spoor_group_size(const spoor_tract_sequences *sequences, size_t group)
{
    const size_t left = sequences->num_units - group % sequences->num_firsts * SPOOR_GROUP;
    return left < SPOOR_GROUP ? left : SPOOR_GROUP;
}

/* Some bins of one group. */
typedef struct {
    const spoor_binned_contig *binned;
    size_t group, first_bin, num_bins;
    spoor_bin_counts *counts;
} spoor_bin_batch;

/* Fill its counts. */
SPOOR_DECLARE_KERNEL(void, spoor_observe, const spoor_bin_batch *batch);

/* The lanes that have a site's telling allele, and above them those that are called and lack it. */
SPOOR_DECLARE_KERNEL(uint32_t, spoor_observe_site, const spoor_bin_batch *batch, size_t site);
