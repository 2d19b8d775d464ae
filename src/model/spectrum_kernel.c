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

static inline double chance_of(const spoor_class_band *band, double *const shares[2])
{
    const spoor_doubles *chances = (const spoor_doubles *) band->chance;
    const spoor_doubles *own = (const spoor_doubles *) (shares[band->mirrored] + band->first);
    spoor_doubles sums = {0};
    for (size_t part = 0; part < band->count / WIDTH; part++) {
        sums += chances[part] * own[part];
    }
    return spoor_sum_halves(sums);
}

static inline void credit(spoor_class_band band, double amount, double *const gains[2])
{
    spoor_doubles *own = (spoor_doubles *) (gains[band.mirrored] + band.first);
    for (size_t part = 0; part < band.count / WIDTH; part++) {
        own[part] += amount * ((const spoor_doubles *) band.chance)[part];
    }
}

void SPOOR_DEFINE_KERNEL(spoor_spectrum_credit)(const spoor_spectrum_term *terms, size_t count,
                                                double *const shares[2], double *const gains[2])
{
    for (const spoor_spectrum_term *term = terms; term < terms + count; term++) {
        double chance = chance_of(&term->bands[0], shares);
        if (term->unseen) {
            chance = 1 - chance - chance_of(&term->bands[1], shares);
        }
        const double amount = chance > 0 ? term->sites / chance : 0;
        credit(term->bands[0], amount, gains);
        if (term->unseen) {
            credit(term->bands[1], amount, gains);
        }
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
