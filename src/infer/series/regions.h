/* The neighbours of a selected SNP move with it. This merges them into ranked regions. */
#pragma once

#include "infer/series/data.h"

typedef struct SPOOR_CELLS {
    int64_t rank;
    const char *chrom;
    int64_t start, end, peak;
    const char *best_snp;
    int64_t snps;
    double log_lr, p_value, q_value;
    const char *significant;
    double s, s_low, s_high;
    const char *flags;
} spoor_series_region;

extern const spoor_column spoor_series_region_columns[];

typedef struct {
    const spoor_series_data *data;
    const spoor_table *snps;
    const bool *has_verdict; /* By contig. */
    double span, fdr;
} spoor_series_merging;

/* Fill an empty table of those columns, which borrows its texts from the SNPs'. `best_out` gets the
 * rows of the best SNPs of the first `most_best` regions. */
int spoor_series_merge(const spoor_series_merging *merging, spoor_table *regions, size_t *best_out,
                       size_t most_best, spoor_error *error);
