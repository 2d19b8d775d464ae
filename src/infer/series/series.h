/* From dated samples to s at every SNP, regions with a verdict, and trajectories. */
#pragma once

#include "base/steps.h"
#include "infer/series/null.h"

enum {
    SPOOR_TRACED_REGIONS = 6
};

typedef struct {
    spoor_series_request request;
    spoor_series_assumptions assumed;
    double level, fdr;
    bool wants_trajectories;  /* Of the named SNPs, or else of the best in the first regions. */
    const spoor_steps *steps; /* If they are partial, there are no results. */
} spoor_series_settings;

/* Start from {0}. The tables own their texts. */
typedef struct {
    spoor_table *regions, *trajectories;
    spoor_table *summary; /* A row for the autosomes, and one for each sex-linked contig. */
    size_t *traced;       /* The rows of the SNPs that have trajectories. */
    size_t num_traced;
    spoor_arena arena;
} spoor_series_results;

/* Fill an empty table of spoor_series_columns. Free the results even if this fails. */
int spoor_series_analyse(const spoor_series_settings *settings, const spoor_log *log,
                         spoor_table *snps, spoor_series_results *results, spoor_error *error);

void spoor_series_results_free(spoor_series_results *results);
