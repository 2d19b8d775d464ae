/* A network's loops over single values. */
#pragma once

#include "base/kernel.h"
#include "learn/matrix.h"

/* Add every row to `sums`. */
SPOOR_DECLARE_KERNEL(void, spoor_add_rows, spoor_matrix rows, float *sums);
SPOOR_DECLARE_KERNEL(void, spoor_add_products, const float *first, const float *second,
                     size_t count, float *sums);

SPOOR_DECLARE_KERNEL(void, spoor_rectify, const float *values, size_t count, float *out,
                     float *slopes_out);

/* Zero a share of the values, chosen by `key`, and scale the others up to keep the mean. */
SPOOR_DECLARE_KERNEL(void, spoor_drop, const float *values, size_t count, float share, uint32_t key,
                     float *out, float *slopes_out);

/* Adam with decoupled weight decay. */
typedef struct {
    float *mean, *square; /* Running, of each weight's gradient. */
    size_t steps;         /* Counting this one. */
    float rate, decay;
} spoor_adam;

/* Take a step, and zero the gradient. */
SPOOR_DECLARE_KERNEL(void, spoor_adam_step, const spoor_adam *adam, size_t count, float *gradient,
                     float *weights);
