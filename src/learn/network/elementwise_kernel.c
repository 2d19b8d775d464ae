#include <math.h>

#include "learn/network/elementwise.h"

void SPOOR_DEFINE_KERNEL(spoor_add_rows)(spoor_matrix rows, float *sums)
{
    for (size_t row = 0; row < rows.num_rows; row++) {
        const float *values = spoor_matrix_row(rows, row);
        for (size_t column = 0; column < rows.num_columns; column++) {
            sums[column] += values[column];
        }
    }
}

void SPOOR_DEFINE_KERNEL(spoor_add_products)(const float *first, const float *second, size_t count,
                                             float *sums)
{
    for (size_t index = 0; index < count; index++) {
        sums[index] += first[index] * second[index];
    }
}

void SPOOR_DEFINE_KERNEL(spoor_rectify)(const float *values, size_t count, float *out,
                                        float *slopes_out)
{
    for (size_t index = 0; index < count; index++) {
        const float slope = values[index] > 0 ? 1 : 0;
        out[index] = slope * values[index];
        slopes_out[index] = slope;
    }
}

void SPOOR_DEFINE_KERNEL(spoor_drop)(const float *values, size_t count, float share, uint32_t key,
                                     float *out, float *slopes_out)
{
    const uint32_t least = (uint32_t) (share * 0x1p32);
    const float gain = 1 / (1 - share);
    for (size_t index = 0; index < count; index++) {
        uint32_t hash = (key + (uint32_t) index) * 0x9e3779b1U;
        hash = (hash ^ hash >> 16) * 0x85ebca6bU;
        hash = (hash ^ hash >> 13) * 0xc2b2ae35U;
        const float slope = hash >= least ? gain : 0;
        out[index] = slope * values[index];
        slopes_out[index] = slope;
    }
}

void SPOOR_DEFINE_KERNEL(spoor_adam_step)(const spoor_adam *adam, size_t count, float *gradient,
                                          float *weights)
{
    const float steps = (float) adam->steps;
    const float rate = adam->rate * sqrtf(1 - powf(0.999F, steps)) / (1 - powf(0.9F, steps));
    const float kept = 1 - adam->rate * adam->decay;
    float *restrict means = adam->mean;
    float *restrict squares = adam->square;
    for (size_t index = 0; index < count; index++) {
        /* The tiny term keeps the moments of dead units from becoming denormal, which is slow. */
        const float slope = gradient[index] + 1e-15F;
        means[index] += 0.1F * (slope - means[index]);
        squares[index] += 0.001F * (slope * slope - squares[index]);
        weights[index] =
            kept * weights[index] - rate * means[index] / (sqrtf(squares[index]) + 1e-8F);
        gradient[index] = 0;
    }
}
