#include "base/vector.h"
#include "infer/series/ancestry.h"

typedef float half_floats
    __attribute__((vector_size(SPOOR_VECTOR_BYTES / 2), aligned(1), may_alias));

void SPOOR_DEFINE_KERNEL(spoor_add_covariance_products)(const float *rows, size_t num_rows,
                                                        size_t size, const double *vectors,
                                                        double *products)
{
    const size_t whole = size - size % SPOOR_LANES(double);
    for (const float *row = rows; row < rows + num_rows * size; row += size) {
        spoor_doubles sums[SPOOR_ANCESTRY_AXES] = {0};
        for (size_t at = 0; at < whole; at += SPOOR_LANES(double)) {
            const spoor_doubles values =
                __builtin_convertvector(*(const half_floats *) (row + at), spoor_doubles);
            for (size_t axis = 0; axis < SPOOR_ANCESTRY_AXES; axis++) {
                sums[axis] += values * *(const spoor_doubles *) (vectors + axis * size + at);
            }
        }
        for (size_t axis = 0; axis < SPOOR_ANCESTRY_AXES; axis++) {
            double loading = spoor_sum_doubles(sums[axis]);
            for (size_t at = whole; at < size; at++) {
                loading += row[at] * vectors[axis * size + at];
            }
            for (size_t at = 0; at < size; at++) {
                products[axis * size + at] += loading * row[at];
            }
        }
    }
}
