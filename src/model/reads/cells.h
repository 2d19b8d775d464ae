/* What the reads of one sample say at a biallelic site. A site has a cell for each sample of the
 * file. In a batch the two alleles are bases[0] and bases[1]; in a contig, and for a watcher of the
 * reader, they are the ancestral and the derived. */
#pragma once

#include <math.h>

#include "base/kernel.h"
#include "base/numeric.h"
#include "model/contig.h"

enum {
    SPOOR_MOST_PHRED = 127, /* A genotype is at most 10^12.7 times less likely than the best. */
    /* A larger pool is modelled as this large. Its rarer alleles are hidden by errors. */
    SPOOR_MOST_POOLED = 1000
};

/* An individual's PL of each homozygote, less that of the heterozygote. {0} has no reads. */
typedef struct {
    int8_t of[2];
} spoor_likelihoods;

/* A pool's reads of each allele. */
typedef struct {
    uint32_t of[2];
} spoor_read_counts;

/* From -10 log10 of the likelihoods of 0, 1 and 2 copies of the second allele. */
static inline spoor_likelihoods spoor_likelihoods_of_phred(int32_t none, int32_t one, int32_t two)
{
    const int32_t best = SPOOR_MIN(SPOOR_MIN(none, one), two);
    const int32_t mixed = SPOOR_MIN(one - best, SPOOR_MOST_PHRED);
    return (spoor_likelihoods){{(int8_t) (SPOOR_MIN(none - best, SPOOR_MOST_PHRED) - mixed),
                                (int8_t) (SPOOR_MIN(two - best, SPOOR_MOST_PHRED) - mixed)}};
}

/* The chance that a read shows an allele of this frequency. */
static inline double spoor_read_chance(double frequency, double error_rate)
{
    return frequency * (1 - error_rate) + (1 - frequency) * error_rate / 3;
}

/* What a read adds to the PL of a homozygote, less the heterozygote's, if it shows its allele and
 * if it shows the other. */
typedef struct {
    float same, other;
} spoor_read_phred;

spoor_read_phred spoor_read_phred_at(double error_rate);

static inline spoor_likelihoods spoor_likelihoods_of_reads(spoor_read_counts reads,
                                                           spoor_read_phred phred)
{
    const float most = 1e6F;
    const float first = SPOOR_MIN((float) reads.of[0], most);
    const float second = SPOOR_MIN((float) reads.of[1], most);
    return spoor_likelihoods_of_phred((int32_t) lrintf(first * phred.same + second * phred.other),
                                      0,
                                      (int32_t) lrintf(second * phred.same + first * phred.other));
}

/* About how many reads gave such likelihoods. Each read halves the chance of a heterozygote if all
 * are alike. */
static inline float spoor_likelihoods_depth(spoor_likelihoods cell, spoor_read_phred phred)
{
    const float least = SPOOR_MIN(cell.of[0], cell.of[1]);
    return least < 0 ? least / phred.same
                     : (float) (cell.of[0] + cell.of[1]) / (phred.same + phred.other);
}

/* The alleles that a pool's reads are worth: so many drawn from its population would give its
 * frequency as exactly. */
static inline spoor_count spoor_pool_count(const double reads[2], double haplotypes)
{
    const double depth = reads[0] + reads[1];
    const double worth =
        rint(SPOOR_MIN(depth * haplotypes / (depth + haplotypes - 1), SPOOR_MOST_POOLED));
    /* The rarer allele is rounded, so that it does not matter which is which. */
    const double minor = floor(worth * SPOOR_MIN(reads[0], reads[1]) / SPOOR_MAX(depth, 1) + 0.5);
    return (spoor_count){(uint32_t) worth,
                         (uint32_t) (reads[1] < reads[0] ? minor : worth - minor)};
}

/* Exchange the two alleles in the cells of a site. */
void spoor_cells_flip(const spoor_data *data, void *cells);

/* Of all the pools at a site. */
static inline spoor_read_counts spoor_pooled_reads(const spoor_data *data,
                                                   const spoor_read_counts *cells)
{
    uint64_t sums[2] = {0};
    for (size_t pool = 0; pool < data->num_samples; pool++) {
        sums[0] += cells[pool].of[0];
        sums[1] += cells[pool].of[1];
    }
    return (spoor_read_counts){
        {(uint32_t) SPOOR_MIN(sums[0], INT32_MAX), (uint32_t) SPOOR_MIN(sums[1], INT32_MAX)}};
}

static inline float spoor_pooled_depth(const spoor_data *data, spoor_read_counts all)
{
    return (float) (all.of[0] + all.of[1]) / (float) data->num_samples;
}

/* The mean reads of a sample at a site. */
SPOOR_DECLARE_KERNEL(float, spoor_site_depth, const spoor_data *data, const void *cells);

/* Twice the log likelihood ratio of a site's best frequency, over all samples and under
 * Hardy-Weinberg, against each allele being the only one. */
typedef struct {
    float against[2];
    float frequency; /* Of the second allele. */
} spoor_evidence;

/* The search may stop once both are `enough`. */
SPOOR_DECLARE_KERNEL(spoor_evidence, spoor_site_evidence, const spoor_data *data, const void *cells,
                     float enough);

/* The same from the reads of all pools. */
spoor_evidence spoor_pooled_evidence(const spoor_data *data, spoor_read_counts all);

static inline bool spoor_is_enough(const spoor_data *data, spoor_evidence found)
{
    return SPOOR_MIN(found.against[0], found.against[1]) >= data->least_evidence;
}

static inline bool spoor_shows_snp(const spoor_data *data, const void *cells)
{
    return data->least_evidence == 0 ||
           spoor_is_enough(data,
                           SPOOR_KERNEL(spoor_site_evidence)(data, cells, data->least_evidence));
}

/* The likeliest genotypes, as unphased rows of bits for the second allele and for missing calls.
 * Their dosages are unbiased at any depth. Returns whether any is missing. */
SPOOR_DECLARE_KERNEL(bool, spoor_likeliest_genotypes, const spoor_likelihoods *cells, size_t count,
                     uint64_t *second_out, uint64_t *missing_out);
