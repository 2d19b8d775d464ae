#include "model/spectrum.h"

#include <math.h>

#include "base/numeric.h"
#include "base/vector.h"

enum {
    WIDTH = SPOOR_LANES(double)
};

double SPOOR_DEFINE_KERNEL(spoor_class_probability)(const spoor_class_band *band,
                                                    const double *shares, uint32_t size)
{
    const double *chance = band->chance;
    const double *rising = shares + band->first;
    const double *falling = shares + (size - band->first);
    const ptrdiff_t count = band->count;
    spoor_doubles sums = {0};
    ptrdiff_t index = 0;
    for (; index + WIDTH <= count; index += WIDTH) {
        spoor_doubles both = *(const spoor_doubles *) (rising + index);
        for (int lane = 0; band->mirrored && lane < WIDTH; lane++) {
            both[lane] += falling[-index - lane];
        }
        sums += *(const spoor_doubles *) (chance + index) * both;
    }
    double rest = 0;
    for (; index < count; index++) {
        rest += chance[index] * (rising[index] + (band->mirrored ? falling[-index] : 0));
    }
    return spoor_sum_doubles(sums) + rest;
}

void SPOOR_DEFINE_KERNEL(spoor_class_credit)(const spoor_class_band *band, uint32_t size,
                                             double amount, double *gains)
{
    const double *restrict chance = band->chance;
    double *rising = gains + band->first;
    double *falling = gains + (size - band->first);
    const ptrdiff_t count = band->count;
    for (ptrdiff_t index = 0; index < count; index++) {
        rising[index] += amount * chance[index];
    }
    for (ptrdiff_t index = 0; index < (band->mirrored ? count : 0); index++) {
        falling[-index] += amount * chance[index];
    }
}

double SPOOR_DEFINE_KERNEL(spoor_spectrum_reweigh)(double *restrict gains, uint32_t size,
                                                   double *restrict shares)
{
    double total = 0;
#pragma omp simd reduction(+ : total)
    for (size_t copies = 0; copies <= size; copies++) {
        total += gains[copies] *= shares[copies];
    }
    const double scale = total > 0 ? 1 / total : 1;
    double change = 0;
#pragma omp simd reduction(max : change)
    for (size_t copies = 0; copies <= size; copies++) {
        const double share = gains[copies] * scale;
        change = SPOOR_MAX(change, fabs(share - shares[copies]));
        shares[copies] = share;
    }
    return change;
}

void SPOOR_DEFINE_KERNEL(spoor_spectrum_drop_one)(const double *restrict from, int size,
                                                  double *restrict to)
{
    const double scale = 1.0 / size;
    for (int copies = 0; copies < size; copies++) {
        to[copies] = ((size - copies) * from[copies] + (copies + 1) * from[copies + 1]) * scale;
    }
}
