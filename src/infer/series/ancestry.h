/* A change of ancestry moves every SNP, and looks like selection at each. Part of that is predicted
 * for a SNP, from the sources of migrants and from how ancestry varies among samples of one date.
 * The rest widens its null. */
#pragma once

#include "infer/series/background.h"

enum {
    SPOOR_ANCESTRY_AXES = 4,
    SPOOR_MOST_SOURCES = SPOOR_MOST_COVARIATES - SPOOR_ANCESTRY_AXES
};

/* {0} is a closed population. */
typedef struct {
    bool has_changed;
    spoor_score_mixture fit;
    double typical_exposure;
    double median_inflation; /* Of the background's 2 ln LR, before any correction. */
    double inflation;        /* Of the neutral SNPs' alone. */

    const spoor_series_timeline *timeline;
    size_t num_axes;
    double (*axes)[SPOOR_ANCESTRY_AXES]; /* By sample. */
} spoor_ancestry_change;

/* For a SNP: the s that migration alone is expected to show, and the factor on its variance. */
typedef struct {
    double shift, inflation;
} spoor_ancestry_effect;

/* From a background that has been scored whole. The result lives in the background's arena. */
int spoor_ancestry_fit(spoor_series_background *background, spoor_ancestry_change *change_out,
                       spoor_error *error);

/* `scratch` has room for two values a point of the change's timeline. */
spoor_ancestry_effect spoor_ancestry_effect_on(const spoor_ancestry_change *change,
                                               const spoor_snp_visit *visit, double *scratch);

/* Add R'R times each of SPOOR_ANCESTRY_AXES vectors, where R has `num_rows` rows of `size`. */
SPOOR_DECLARE_KERNEL(void, spoor_add_covariance_products, const float *rows, size_t num_rows,
                     size_t size, const double *vectors, double *products);
