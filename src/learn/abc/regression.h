/* The weighted regressions that adjust accepted simulations. */
#pragma once

#include "learn/abc/posterior.h"

/* Regressions of any values on the same offsets from the observation. */
typedef struct {
    spoor_adjustment kind;
    spoor_matrix offsets;
    const double *weights;
    double *cholesky;  /* Of the normal equations, once a linear fit has needed it. */
    spoor_arena arena; /* For the caller to free. */
} spoor_regression;

/* Replace `values` by the fit to them at each row of the offsets, and give the fit at zero. */
int spoor_regress(spoor_regression *regression, uint64_t seed, double *values, double *at_zero_out,
                  spoor_error *error);
