#include "base/statistics.h"

#include <math.h>

#include <gsl/gsl_statistics_double.h>

#include "base/memory.h"
#include "base/numeric.h"
#include "base/order.h"

size_t spoor_sort_known(double *values, size_t count)
{
    size_t known = 0;
    for (size_t index = 0; index < count; index++) {
        values[known] = values[index];
        known += !isnan(values[known]);
    }
    spoor_sort_reals(values, known);
    return known;
}

double spoor_quantile(const double *sorted, size_t count, double probability)
{
    return count == 0 ? NAN : gsl_stats_quantile_from_sorted_data(sorted, 1, count, probability);
}

void spoor_q_values(double *values, size_t count, size_t stride, double num_tests)
{
    double least = 1;
    for (size_t rank = count; rank > 0; rank--) {
        double *value = &values[(rank - 1) * stride];
        if (!isnan(*value)) {
            *value = least = fmin(least, *value * num_tests / (double) rank);
        }
    }
}

bool spoor_q_values_unsorted(double *values, size_t count, size_t stride)
{
    spoor_arena arena = {0};
    spoor_keyed_row *order = SPOOR_NEW(&arena, spoor_keyed_row, 2 * count);
    double *sorted = SPOOR_NEW(&arena, double, count);
    const bool allocated = !arena.failed;
    size_t known = 0;
    for (size_t row = 0; allocated && row < count; row++) {
        order[known] = (spoor_keyed_row){spoor_real_key(values[row * stride]), (int32_t) row};
        known += !isnan(values[row * stride]);
    }
    if (known > 0) {
        spoor_order_rows(order, order + count, known);
    }
    for (size_t rank = 0; rank < known; rank++) {
        sorted[rank] = values[order[rank].row * stride];
    }
    spoor_q_values(sorted, known, 1, (double) known);
    for (size_t rank = 0; rank < known; rank++) {
        values[order[rank].row * stride] = sorted[rank];
    }
    spoor_arena_free(&arena);
    return allocated;
}
