/* The ancient samples of an input, as `clues` takes them beside the haplotypes of today. */
#pragma once

#include "infer/series/data.h"
#include "model/allele_evidence.h"

/* Start from {0}. */
typedef struct {
    spoor_series_data data;
    spoor_table *snps; /* Of spoor_series_columns, for the data's `tested`. */
    spoor_series_timeline timeline;
    spoor_names names; /* Of the ancient samples. */
    bool has_present;  /* Some sample lives today. */
} spoor_ancient_samples;

/* Takes likelihoods if the ancient samples have them, unless --data says otherwise. Free the
 * samples even if this fails. */
int spoor_ancient_samples_read(spoor_series_request request, const spoor_log *log,
                               spoor_ancient_samples *samples, spoor_error *error);

/* The row of a SNP among `snps`, or their number if it has none. */
size_t spoor_ancient_samples_find(const spoor_ancient_samples *samples, const spoor_contig *contig,
                                  size_t site);

/* Give evidence that has no calls those of the SNP in a row, if there is such a row. */
int spoor_ancient_samples_give(const spoor_ancient_samples *samples, size_t row,
                               spoor_allele_evidence *evidence, spoor_error *error);

void spoor_ancient_samples_free(spoor_ancient_samples *samples);
