#include "base/statistics.h"

#include <math.h>

#include <gsl/gsl_statistics_double.h>

#include "base/numeric.h"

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
