/* The genome's scores as a mixture of neutral SNPs and of a few classes of s, so that the selected
 * ones do not pass for drift or for a change of ancestry. A score z is the signed root of 2 ln LR:
 *
 *     z ~ Normal(s sqrt(information) + slopes . covariates, 1 + excess * exposure)
 */
#pragma once

#include "base/error.h"
#include "base/kernel.h"

enum {
    SPOOR_SCORE_PADDING = 16,
    SPOOR_S_CLASSES = 19, /* The first is neutral. */
    SPOOR_MOST_COVARIATES = 12
};

/* Arrays by SNP, with SPOOR_SCORE_PADDING spare entries that are finite. */
typedef struct {
    size_t count;
    float *z;
    float *root_information; /* 1 over the standard error of s. */
    float *exposure;         /* How much a change of ancestry moves its score; about 1. */
    float *covariates[SPOOR_MOST_COVARIATES];
    float *neutral_share; /* Each fit leaves here the chance that the SNP is neutral. */
} spoor_snp_scores;

typedef enum {
    SPOOR_NO_EXCESS,
    SPOOR_POSITIVE_EXCESS,
    SPOOR_ANY_EXCESS
} spoor_excess_range;

typedef struct {
    spoor_excess_range range;
    size_t num_covariates; /* The first so many are used. */

    double excess, slopes[SPOOR_MOST_COVARIATES];
    double s[SPOOR_S_CLASSES], share[SPOOR_S_CLASSES];
    double log_likelihood;
} spoor_score_mixture;

/* Covariates may explain what had passed for drift, but sampling always remains. */
#define SPOOR_LEAST_VARIANCE 0.3F

/* Start from the first two fields. */
int spoor_score_mixture_fit(const spoor_snp_scores *scores, spoor_score_mixture *mixture,
                            spoor_error *error);

typedef struct {
    double log_likelihood, members[SPOOR_S_CLASSES];
    double excess_slope, excess_information, slopes[SPOOR_MOST_COVARIATES];
} spoor_mixture_sums;

/* Add the expectations of SNPs first .. end - 1. */
SPOOR_DECLARE_KERNEL(void, spoor_mixture_expect, const spoor_snp_scores *scores, size_t first,
                     size_t end, const spoor_score_mixture *mixture, spoor_mixture_sums *sums);
