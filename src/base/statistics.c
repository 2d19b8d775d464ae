#include "base/statistics.h"

#include <math.h>

#include "base/numeric.h"

double spoor_round_to_125(double value)
{
    const double power = pow(10, floor(log10(value)));
    const double square = (value / power) * (value / power);
    return power * (square < 2 ? 1 : square < 10 ? 2 : square < 50 ? 5 : 10);
}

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
