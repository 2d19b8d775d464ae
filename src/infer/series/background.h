/* The common SNPs from which the null of a series is learnt. */
#pragma once

#include "infer/series/visit.h"
#include "methods/series/mixture.h"

typedef struct {
    const spoor_series_data *data;
    const spoor_series_timeline *timeline;
    spoor_series_snp *snps;
    size_t count;
    double rare_share;       /* Of all the SNPs: those with a minor frequency under 0.05. */
    spoor_temporal_f change; /* Of all, selected or not. */

    /* After spoor_background_score. */
    spoor_snp_scores scores;
    float *diversity;        /* By SNP: p (1 - p). */
    double typical_exposure; /* What `exposure` was divided by. */
    spoor_arena arena;
} spoor_series_background;

/* Choose among `snps`. Free the background even if this fails. */
int spoor_background_choose(const spoor_series_data *data, const spoor_series_timeline *timeline,
                            const spoor_series_snp *snps, size_t count,
                            spoor_series_background *background_out, spoor_error *error);

/* Visit `count` of the chosen SNPs, evenly spread, with their likelihoods under a plan. */
int spoor_background_visit(const spoor_series_background *background, spoor_series_plan plan,
                           size_t count, spoor_snp_visitor *visit, void *context,
                           spoor_error *error);

/* Fill the scores in that way. */
int spoor_background_score(spoor_series_background *background, spoor_series_plan plan,
                           size_t count, spoor_error *error);

/* Migration changes a frequency by a multiple of sqrt(p (1 - p)), as sampling does. So it moves the
 * scores of well sampled SNPs most, whatever their frequency. */
static inline double spoor_exposure(double information, double diversity, double typical)
{
    return fmin(fmax(information / diversity / typical, 0.1), 4);
}

/* Evenly spread, and in order. In `arena`, which tells of a failure. */
spoor_series_snp *spoor_series_thin(const spoor_series_snp *snps, size_t count, size_t wanted,
                                    spoor_arena *arena);
