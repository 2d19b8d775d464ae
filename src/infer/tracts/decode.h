/* The tracts of a contig, under a fitted model. */
#pragma once

#include "infer/tracts/states.h"

typedef struct {
    size_t first_bin, last_bin;
    uint32_t unit; /* The haplotype, or without phase the individual. */
    uint32_t copy; /* Without phase, 1 where it has a migrant copy and 2 where it has two. */
    double probability;
    double frequency; /* The highest of `called` along it, over all haplotypes. */
} spoor_tract;

/* Start from {0}. */
typedef struct {
    spoor_tract *tracts; /* In order of their starts. */
    size_t count, capacity;
    /* By bin, sums of the probabilities of being a migrant: over all copies, and over those within
     * tracts. */
    float *expected, *called;
} spoor_contig_tracts;

/* A tract is a run of bins whose probability is above `threshold`. The sums go in `arena`; the
 * caller frees `tracts`, even if this fails. */
int spoor_decode_tracts(const spoor_binned_contig *binned, const spoor_tract_model *model,
                        double threshold, spoor_arena *arena, spoor_contig_tracts *tracts_out,
                        spoor_error *error);
