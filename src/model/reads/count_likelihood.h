/* L(k), the likelihood that some samples have k copies of the second allele among them. One form
 * serves individuals and pools. */
#pragma once

#include "base/memory.h"
#include "model/reads/cells.h"

enum {
    /* A band starts and ends at a multiple of this, so arrays by count are padded to one. */
    SPOOR_BAND_STEP = 16
};

/* L(first) .. L(first + count - 1), of which the greatest is 1. All others are negligible. */
typedef struct {
    const float *values;
    uint32_t first, count;
} spoor_band;

/* The length of an array by count, for a sample of `size` haplotypes. */
static inline size_t spoor_padded_counts(uint32_t size)
{
    return ((size_t) size / SPOOR_BAND_STEP + 1) * SPOOR_BAND_STEP;
}

/* Who is counted. The reads of several pools are taken as those of one. */
typedef struct {
    const uint32_t *samples; /* NULL for all of the file's. */
    uint32_t num_samples;
    uint32_t size; /* Haplotypes. */
} spoor_counted;

static inline spoor_counted spoor_counted_of(const spoor_panel *panel)
{
    return (spoor_counted){panel->samples, panel->num_samples, panel->num_haplotypes};
}

/* One thread's tables and scratch. */
typedef struct {
    spoor_data_kind kind;
    spoor_counted counted;
    uint32_t *order;          /* Of the samples. */
    spoor_likelihoods *cells; /* Theirs, in that order. */
    float *tables[3];
    float *values;
} spoor_counter;

/* In `arena`, which tells of a failure. */
spoor_counter spoor_counter_make(const spoor_data *data, spoor_counted counted, spoor_arena *arena);

/* One for each thread. */
spoor_counter *spoor_counters_make(const spoor_contig *contig, spoor_counted counted,
                                   spoor_arena *arena);

/* The band of a site, which holds until the next. */
SPOOR_DECLARE_KERNEL(spoor_band, spoor_count_likelihood, spoor_counter *counter, const void *cells);

/* An unbiased estimate of the population's frequency of the second allele, and of its sampling
 * variance. They are NaN if too few were read. */
typedef struct {
    float frequency, variance;
} spoor_frequency_moments;

/* `pool_size` is the true haplotypes of pools. */
SPOOR_DECLARE_KERNEL(spoor_frequency_moments, spoor_estimate_frequency, spoor_counter *counter,
                     const void *cells, double pool_size);

/* For each of `count` padded arrays by count, the sum of its products with the band. */
SPOOR_DECLARE_KERNEL(void, spoor_band_products, spoor_band band, const float *const *arrays,
                     size_t count, float *sums_out);

/* For each band, add L(k) over its mean under `prior` to gains[k]. Times the prior, that is the sum
 * of the posteriors. `room` is padded too, and is left clear. */
SPOOR_DECLARE_KERNEL(void, spoor_bands_credit, const spoor_band *bands, size_t count,
                     const float *prior, uint32_t size, float *room, double *gains);

/* The same for one band. */
void spoor_band_credit(spoor_band band, const float *prior, uint32_t size, double *gains);
