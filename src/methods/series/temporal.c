#include "methods/series/temporal.h"

#include <math.h>

void spoor_temporal_f_add(spoor_temporal_f *sums, const spoor_frequency_change *change)
{
    const spoor_frequency_sample before = change->before, after = change->after;
    if (before.alleles >= 2 && after.alleles >= 2) {
        const double x = before.frequency, y = after.frequency;
        const double diversity = x * (1 - y) + y * (1 - x);
        sums->excess += (x - y) * (x - y) - x * (1 - x) / (before.alleles - 1) -
                        y * (1 - y) / (after.alleles - 1);
        sums->diversity += diversity;
        sums->generations += diversity * change->generations;
    }
}

double spoor_temporal_f_copies(const spoor_temporal_f *sums)
{
    const double f = sums->excess / sums->diversity;
    return f <= 0 ? INFINITY : -sums->generations / sums->diversity / log1p(-2 * f);
}

spoor_cmh spoor_cmh_test(const spoor_frequency_change *changes, size_t count, double copies,
                         bool one_founder)
{
    double sum = 0, classical = 0, with_drift = 0, of_founder = 0;
    for (const spoor_frequency_change *change = changes; change < changes + count; change++) {
        const spoor_frequency_sample before = change->before, after = change->after;
        if (before.reads == 0 || after.reads == 0) {
            continue;
        }
        const double reads = before.reads + after.reads;
        const double weight = before.reads * after.reads / reads;
        const double pooled =
            (before.reads * before.frequency + after.reads * after.frequency) / reads;
        const double middle = (before.frequency + after.frequency) / 2;
        const double unit = weight * weight * middle * (1 - middle);
        const double drift = -expm1(change->generations * log1p(-1 / copies));
        sum += weight * (after.frequency - before.frequency);
        classical += weight * pooled * (1 - pooled) * reads / (reads - 1);
        with_drift += unit * (drift + (1 - drift) / after.alleles);
        if (one_founder) {
            of_founder += sqrt(unit / before.alleles);
        } else {
            with_drift += unit / before.alleles;
        }
    }
    return (spoor_cmh){sum * sum / classical, sum * sum / (with_drift + of_founder * of_founder)};
}
