#include "base/vector.h"
#include "learn/nearest.h"

void SPOOR_DEFINE_KERNEL(spoor_squared_distances)(spoor_matrix rows, const float *point,
                                                  float *distances_out)
{
    const size_t whole = rows.num_columns - rows.num_columns % SPOOR_LANES(float);
    for (size_t row = 0; row < rows.num_rows; row++) {
        const float *values = spoor_matrix_row(rows, row);
        spoor_floats lanes = {0};
        for (size_t at = 0; at < whole; at += SPOOR_LANES(float)) {
            const spoor_floats gap =
                *(const spoor_floats *) (values + at) - *(const spoor_floats *) (point + at);
            lanes += gap * gap;
        }
        float sum = whole > 0 ? spoor_sum_floats(lanes) : 0;
        for (size_t at = whole; at < rows.num_columns; at++) {
            sum += (values[at] - point[at]) * (values[at] - point[at]);
        }
        distances_out[row] = sum;
    }
}
