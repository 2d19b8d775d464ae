/* Small arithmetic, searching and sorting that every floor uses. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* These evaluate their arguments twice. */
#define SPOOR_MIN(a, b) ((a) < (b) ? (a) : (b))
#define SPOOR_MAX(a, b) ((a) > (b) ? (a) : (b))
#define SPOOR_CLAMP(x, low, high) SPOOR_MIN(SPOOR_MAX(x, low), high)

#define SPOOR_DEFINE_LOWER_BOUND(name, type)                                \
    static inline size_t name(const type *sorted, size_t count, type value) \
    {                                                                       \
        size_t first = 0;                                                   \
        while (count > 0) {                                                 \
            const size_t half = count / 2;                                  \
            const int below = sorted[first + half] < value;                 \
            first += below ? half + 1 : 0;                                  \
            count = below ? count - half - 1 : half;                        \
        }                                                                   \
        return first;                                                       \
    }

/* The index of the first element that is not below `value`, or `count`. */
SPOOR_DEFINE_LOWER_BOUND(spoor_lower_bound, int64_t)
SPOOR_DEFINE_LOWER_BOUND(spoor_lower_bound_real, double)

/* Sort ascending. The values must not be NaN. */
void spoor_sort_reals(double *values, size_t count);
void spoor_sort_integers(int64_t *values, size_t count);
void spoor_sort_words(uint64_t *values, size_t count);

/* The linearly interpolated quantile of sorted values; NaN if there are none. */
double spoor_quantile(const double *sorted, size_t count, double probability);

/* The sum of 1/i for 0 < i < n, which is Watterson's a_n. */
double spoor_harmonic(uint32_t n);
