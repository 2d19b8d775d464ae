/* The layers of the networks that ship with the library, for *_kernel.c files. Not by OpenBLAS:
 * loading it takes longer than a small scan, and its rounding differs between machines and sizes of
 * batch. */
#pragma once

#include <string.h>

#include "base/vector_math.h"

enum {
    SPOOR_DENSE_BATCH = 6, /* Rows whose sums, two vectors each, stay in registers. */
};

/* out = max(0, bias + in x weights), for a batch. The units are a multiple of 32. */
static inline void spoor_dense_batch(const float *in, size_t num_inputs, const float *weights,
                                     const float *bias, size_t num_units, float *out)
{
    for (size_t unit = 0; unit < num_units; unit += 2 * SPOOR_LANES(float)) {
        spoor_floats sums[SPOOR_DENSE_BATCH][2];
#pragma GCC unroll 6
        for (size_t row = 0; row < SPOOR_DENSE_BATCH; row++) {
            sums[row][0] = *(const spoor_floats *) (bias + unit);
            sums[row][1] = *(const spoor_floats *) (bias + unit + SPOOR_LANES(float));
        }
        for (size_t input = 0; input < num_inputs; input++) {
            const spoor_floats *pair = (const spoor_floats *) (weights + input * num_units + unit);
#pragma GCC unroll 6
            for (size_t row = 0; row < SPOOR_DENSE_BATCH; row++) {
                sums[row][0] += pair[0] * in[row * num_inputs + input];
                sums[row][1] += pair[1] * in[row * num_inputs + input];
            }
        }
#pragma GCC unroll 6
        for (size_t row = 0; row < SPOOR_DENSE_BATCH; row++) {
            spoor_floats *pair = (spoor_floats *) (out + row * num_units + unit);
            pair[0] = spoor_max_floats(sums[row][0], (spoor_floats){0});
            pair[1] = spoor_max_floats(sums[row][1], (spoor_floats){0});
        }
    }
}

/* out = bias + in x weights, for one row. */
static inline void spoor_dense_row(const float *in, size_t num_inputs, const float *weights,
                                   size_t num_units, float *out)
{
    memcpy(out, weights + num_inputs * num_units, num_units * sizeof(float));
    for (size_t input = 0; input < num_inputs; input++) {
        for (size_t unit = 0; unit < num_units; unit++) {
            out[unit] += in[input] * weights[input * num_units + unit];
        }
    }
}
