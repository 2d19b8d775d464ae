#include "base/vector_math.h"
#include "learn/nearest.h"

typedef enum {
    SQUARED,
    CHEBYSHEV,
    INNER_PRODUCT
} measure;

static inline __attribute__((always_inline)) void compare(measure how, spoor_matrix rows,
                                                          const float *point, float *out)
{
    const size_t whole = rows.num_columns - rows.num_columns % SPOOR_LANES(float);
    for (size_t row = 0; row < rows.num_rows; row++) {
        const float *values = spoor_matrix_row(rows, row);
        spoor_floats lanes = {0};
        for (size_t at = 0; at < whole; at += SPOOR_LANES(float)) {
            const spoor_floats one = *(const spoor_floats *) (values + at);
            const spoor_floats other = *(const spoor_floats *) (point + at), gap = one - other;
            if (how == CHEBYSHEV) {
                lanes = spoor_max_floats(lanes, spoor_max_floats(gap, -gap));
            } else {
                lanes += how == SQUARED ? gap * gap : one * other;
            }
        }
        float result = whole == 0         ? 0
                       : how == CHEBYSHEV ? spoor_highest_float(lanes)
                                          : spoor_sum_floats(lanes);
        for (size_t at = whole; at < rows.num_columns; at++) {
            const float gap = values[at] - point[at];
            result = how == SQUARED     ? result + gap * gap
                     : how == CHEBYSHEV ? fmaxf(result, fabsf(gap))
                                        : result + values[at] * point[at];
        }
        out[row] = result;
    }
}

void SPOOR_DEFINE_KERNEL(spoor_squared_distances)(spoor_matrix rows, const float *point,
                                                  float *distances_out)
{
    compare(SQUARED, rows, point, distances_out);
}

void SPOOR_DEFINE_KERNEL(spoor_chebyshev_distances)(spoor_matrix rows, const float *point,
                                                    float *distances_out)
{
    compare(CHEBYSHEV, rows, point, distances_out);
}

void SPOOR_DEFINE_KERNEL(spoor_inner_products)(spoor_matrix rows, const float *point,
                                               float *products_out)
{
    compare(INNER_PRODUCT, rows, point, products_out);
}
