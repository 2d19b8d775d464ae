/* An allele's past frequency from its tree, by the three estimators of Edge and Coop (2019). The
 * tips are all modern. */
#pragma once

#include "model/allele_evidence.h"

typedef enum {
    SPOOR_BY_PROPORTION, /* Of the lineages. It lags behind selection. */
    SPOOR_BY_WAITING_TIME,
    SPOOR_BY_LINEAGES_REMAINING,
    SPOOR_NUM_ESTIMATORS
} spoor_estimator;

extern const char *const spoor_estimator_names[SPOOR_NUM_ESTIMATORS];

typedef struct {
    double frequency, variance;
} spoor_past_frequency;

/* At times[index], in a grid of `count` that rises from 0. Where a class has no coalescence to go
 * by, the proportion stands in. */
spoor_past_frequency spoor_frequency_at(const spoor_allele_tree *tree, spoor_estimator estimator,
                                        const double *times, size_t count, size_t index);

/* How much shorter the carriers' tips are than the others', over a standard error in arbitrary
 * units; 0 if either class has under two. `missing` may be NULL. */
double spoor_tip_contrast(const spoor_local_tree *tree, const uint64_t *derived,
                          const uint64_t *missing);
