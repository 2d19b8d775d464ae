/* Approximate Bayesian computation for one parameter, from a table of simulations. */
#pragma once

#include "learn/matrix.h"

typedef enum {
    SPOOR_ADJUST_NONE,
    SPOOR_ADJUST_LINEAR,
    SPOOR_ADJUST_NEURAL
} spoor_adjustment;

/* The simulations in which a parameter is defined. */
typedef struct {
    spoor_matrix summaries; /* Each times its `factor`. */
    float *factor;          /* One over the median absolute deviation; 0 for a constant. */
    size_t num_constant;
    double *values;
    double *sorted; /* The same values: the prior. */
    size_t num_accepted;
} spoor_reference;

/* `values` has one for each row of `summaries`, NaN where there is none. `share` of them are
 * accepted, and at least `least`. Check the arena for failure. */
spoor_reference spoor_reference_make(spoor_matrix summaries, const double *values, double share,
                                     size_t least, spoor_arena *arena);

/* Weighted draws, in rising order. */
typedef struct {
    double *values, *weights; /* The weights add up to 1. */
    size_t count;
    double distance; /* The mean one from the observation to the accepted simulations. */
} spoor_posterior;

/* Accept the nearest simulations, weigh them by distance and adjust them to the observation, in
 * both mean and spread. The posterior is put in `arena`. */
int spoor_posterior_find(const spoor_reference *reference, const float *observed,
                         spoor_adjustment adjustment, uint64_t seed, spoor_arena *arena,
                         spoor_posterior *posterior_out, spoor_error *error);

double spoor_posterior_quantile(const spoor_posterior *posterior, double probability);
double spoor_posterior_below(const spoor_posterior *posterior, double value);
double spoor_posterior_mean(const spoor_posterior *posterior);
