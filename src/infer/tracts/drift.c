#include "infer/tracts/drift.h"

#include <gsl/gsl_randist.h>
#include <math.h>

#define FIRST_STEP 2e-4
#define GROWTH 0.03
#define MOST_DRIFT 8.0

/* Counts that drift could not give then weigh alike, and do not decide the fit. */
#define LEAST_CHANCE 1e-9

spoor_drift spoor_drift_start(size_t n, double share)
{
    spoor_drift self = {n, share};
    for (size_t count = 0; count <= n; count++) {
        self.chance[count] = gsl_ran_binomial_pdf(count, share, n);
        self.slope[count] = self.chance[count] * ((double) count - share * (double) n);
    }
    return self;
}

/* A sample from the diffusion is a Moran chain: k goes up and down, each at the rate k (n - k) / 2.
 * The step is implicit, which keeps far tails positive, and so a tridiagonal system. */
static void diffuse(size_t n, double step, double *chance)
{
    double above[SPOOR_MOST_DRIFTING + 1] = {0};
    for (size_t k = 0; k <= n; k++) {
        const double from_below = k > 0 ? step * (double) ((k - 1) * (n - k + 1)) / 2 : 0;
        const double from_above = k < n ? step * (double) ((k + 1) * (n - k - 1)) / 2 : 0;
        const size_t below = k - (k > 0);
        const double pivot = 1 + step * (double) (k * (n - k)) - from_below * above[below];
        above[k] = from_above / pivot;
        chance[k] = (chance[k] + from_below * chance[below]) / pivot;
    }
    for (size_t k = n; k-- > 0;) {
        chance[k] += above[k] * chance[k + 1];
    }
}

void spoor_drift_step(spoor_drift *self)
{
    const double step = fmax(FIRST_STEP, GROWTH * self->drift);
    diffuse(self->n, step, self->chance);
    diffuse(self->n, step, self->slope);
    self->drift += step;
}

spoor_drift spoor_drift_fit(const double *lengths, size_t n)
{
    double total = 0;
    double copies = 0;
    for (size_t count = 0; count <= n; count++) {
        total += lengths[count];
        copies += lengths[count] * (double) count;
    }
    spoor_drift self = spoor_drift_start(n, fmin(copies / total / (double) n, 1));
    spoor_drift best = self;
    /* The likelihood has one peak, so stop well past it. */
    for (double most = -INFINITY; self.drift < fmin(2 * best.drift + 0.02, MOST_DRIFT);
         spoor_drift_step(&self)) {
        double sum = 0;
        for (size_t count = 0; count <= n; count++) {
            sum += lengths[count] > 0 ? lengths[count] * log(self.chance[count] + LEAST_CHANCE) : 0;
        }
        if (sum > most) {
            most = sum;
            best = self;
        }
    }
    return best;
}

static double sum_from(const double *values, size_t first, size_t last)
{
    double sum = 0;
    for (size_t count = first; count <= last; count++) {
        sum += values[count];
    }
    return sum;
}

double spoor_drift_tail(const spoor_drift *self, size_t count)
{
    return sum_from(self->chance, count, self->n);
}

double spoor_drift_upcrossings(const spoor_drift *self, size_t count)
{
    return fmax(sum_from(self->slope, count, self->n), 0);
}
