/* What the SNPs of a series are tested against: drift, and any change of ancestry. */
#pragma once

#include "infer/series/ancestry.h"
#include "infer/series/drift.h"

typedef struct {
    double ne; /* NaN to estimate it. */
    double dominance;
    double most_s; /* NaN to suit the span. */
    double error_rate;
    int start; /* 0 to choose, or 1 more than a spoor_start_prior. */
    bool is_closed;
    bool haploid;
} spoor_series_assumptions;

typedef struct {
    spoor_series_plan plan;
    /* In individuals. The interval and the temporal estimate are NaN unless Ne was estimated. */
    double ne, ne_low, ne_high, temporal_ne;
    bool has_background; /* Enough of a genome to check the null on, and so to give a verdict. */
    spoor_ancestry_change ancestry;
    spoor_series_background background;
} spoor_series_null;

/* Fit to `snps`, which are in order. If they cannot give Ne, `fallback_ne` is used; if that is NaN
 * too, it is an error. Free `background.arena` even if this fails. */
int spoor_series_null_fit(const spoor_series_data *data, const spoor_series_timeline *timeline,
                          const spoor_series_snp *snps, size_t count,
                          const spoor_series_assumptions *assumed, double fallback_ne,
                          spoor_series_null *null_out, spoor_error *error);
