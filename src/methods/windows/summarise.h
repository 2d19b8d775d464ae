/* Every statistic of one window, for `stats` and for whoever needs features of many windows. */
#pragma once

#include "methods/linkage/pairs.h"
#include "methods/windows/diversity.h"
#include "methods/windows/introgression.h"
#include "methods/windows/statistics.h"

/* One thread's scratch. It serves any contig, and allocates only when it meets a larger sample or
 * window than before. Start from {0}. */
typedef struct {
    spoor_sample_size *sizes;
    size_t num_sizes;
    size_t *sites;
    size_t site_capacity;
    uint64_t *words;
    size_t word_capacity;
    spoor_pairs pairs;
    double *frequencies;
    size_t frequency_capacity;
    const spoor_introgression_limits *limits; /* For that family. Borrowed. */
    const double *known_zns;                  /* Of the next window, or NULL. */
} spoor_summariser;

/* Fill values[SPOOR_NUM_STATISTICS]. A value is NaN if it is undefined, if its family was not asked
 * for or is not supported, or if no base is callable; `callable` and `segsites` are always set. */
int spoor_summarise_window(spoor_summariser *summariser, const spoor_contig *contig,
                           const spoor_window *window, unsigned families, double *values,
                           spoor_error *error);

/* Those sums are over the SNPs of known ancestry. Scale them up to stand for all the biallelic
 * ones, and return the factor. */
double spoor_allow_for_unknown_ancestry(const spoor_contig *contig, const spoor_window *window,
                                        double *values);

void spoor_summariser_free(spoor_summariser *summariser);
