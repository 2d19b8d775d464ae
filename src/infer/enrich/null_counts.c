#include "infer/enrich/null_counts.h"

#include <math.h>

#include <gsl/gsl_cdf.h>

#include "base/numeric.h"

enum {
    ENOUGH_DRAWS = 10 /* For a tail's share to be known to about a third. */
};

#define NEGLIGIBLE 1e-12

spoor_null_counts spoor_null_counts_start(size_t num_sets, size_t num_regions,
                                          const int32_t *typical, spoor_arena *arena)
{
    /* Eight times the greatest standard deviation that a count can have. */
    const int32_t reach = (int32_t) ceil(4 * sqrt((double) num_regions));
    const size_t num_bins = 2 * (size_t) reach + 1;
    const spoor_null_counts self = {num_sets,
                                    num_regions,
                                    0,
                                    num_bins,
                                    SPOOR_NEW(arena, int32_t, num_sets),
                                    SPOOR_NEW(arena, uint32_t, num_sets * num_bins),
                                    SPOOR_NEW(arena, double, num_sets)};
    for (size_t set = 0; !arena->failed && set < num_sets; set++) {
        self.least[set] = typical[set] - reach;
    }
    return self;
}

void spoor_null_counts_add(spoor_null_counts *self, const int32_t *counts, size_t num_draws)
{
    const int32_t last = (int32_t) self->num_bins - 1;
    for (size_t set = 0; set < self->num_sets; set++) {
        uint32_t *bins = self->bins + set * self->num_bins;
        int64_t sum = 0;
        for (size_t draw = 0; draw < num_draws; draw++) {
            const int32_t count = counts[draw * self->num_sets + set];
            bins[SPOOR_CLAMP(count - self->least[set], 0, last)]++;
            sum += count;
        }
        self->sums[set] += (double) sum;
    }
    self->num_draws += num_draws;
}

/* The chance of `count` or more if `side` is 1, and of so many or fewer if it is -1. Where the
 * draws give out, a binomial of the same mean stands in: no sum of independent trials has longer
 * tails (Hoeffding 1956). Otherwise no set could stand out among thousands. */
static double tail(const spoor_null_counts *self, size_t set, int32_t count, int side)
{
    const int32_t regions = (int32_t) self->num_regions;
    if (count < 0 || count > regions) {
        return (count < 0) == (side > 0);
    }
    double draws = 0;
    for (size_t bin = 0; bin < self->num_bins; bin++) {
        draws += side * (self->least[set] + (int32_t) bin - count) >= 0
                     ? self->bins[set * self->num_bins + bin]
                     : 0;
    }
    const double total = (double) self->num_draws + 1;
    if (draws >= ENOUGH_DRAWS) {
        return (draws + 1) / total;
    }
    const double share = (self->sums[set] + count) / total / regions;
    const unsigned hits = (unsigned) (side > 0 ? count : regions - count);
    return fmin(gsl_cdf_binomial_Q(hits - 1, side > 0 ? share : 1 - share, (unsigned) regions),
                (ENOUGH_DRAWS + 1) / total);
}

/* Doubled, for the two tails. Counts are small, so draws that tie count half. */
static double mid_p(const spoor_null_counts *self, size_t set, int32_t count, int side)
{
    return tail(self, set, count, side) + tail(self, set, count + side, side);
}

/* Add the chance of each p-value that a set can have to the first of `sorted` that it reaches. */
static void add_chances(const spoor_null_counts *self, size_t set, int side, const double *sorted,
                        double *chances)
{
    int32_t count = (int32_t) (self->sums[set] / (double) self->num_draws) - side;
    double here = tail(self, set, count, side);
    while (here > fmax(sorted[0] / 2, NEGLIGIBLE)) {
        count += side;
        const double beyond = tail(self, set, count, side);
        chances[spoor_lower_bound_real(sorted, self->num_sets, here + beyond)] += here - beyond;
        here = beyond;
    }
    chances[0] += here;
}

bool spoor_null_counts_judge(const spoor_null_counts *self, const int32_t *observed,
                             double *p_values_out, double *q_values_out)
{
    const size_t count = self->num_sets;
    spoor_arena arena = {0};
    double *sorted = SPOOR_NEW(&arena, double, count);
    double *rates = SPOOR_NEW(&arena, double, count + 1);
    if (arena.failed) {
        spoor_arena_free(&arena);
        return false;
    }
    for (size_t set = 0; set < count; set++) {
        sorted[set] = p_values_out[set] =
            fmin(fmin(mid_p(self, set, observed[set], 1), mid_p(self, set, observed[set], -1)), 1);
    }
    spoor_sort_reals(sorted, count);
    for (size_t set = 0; set < count; set++) {
        add_chances(self, set, 1, sorted, rates);
        add_chances(self, set, -1, sorted, rates);
    }
    /* The sets expected to pass by chance, over those that do. */
    double expected = 0;
    for (size_t rank = 0; rank < count; rank++) {
        expected += rates[rank];
        rates[rank] = sorted[rank] < 1 ? expected / (double) (rank + 1) : 1;
    }
    rates[count] = 1;
    for (size_t rank = count; rank-- > 0;) {
        rates[rank] = fmin(rates[rank], rates[rank + 1]);
    }
    for (size_t set = 0; set < count; set++) {
        q_values_out[set] = fmax(rates[spoor_lower_bound_real(sorted, count, p_values_out[set])],
                                 p_values_out[set]);
    }
    spoor_arena_free(&arena);
    return true;
}
