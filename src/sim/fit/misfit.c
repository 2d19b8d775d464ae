#include "sim/fit/misfit.h"

#include "base/numeric.h"

enum {
    MEDIAN = SPOOR_NUM_QUANTILES / 2
};

/* `softening` keeps values near zero from counting as far apart. */
static double log_distance(const double *first, const double *second, size_t count,
                           double softening)
{
    double squares = 0;
    double compared = 0;
    for (size_t index = 0; index < count; index++) {
        const double difference = log((first[index] + softening) / (second[index] + softening));
        squares += isfinite(difference) ? difference * difference : 0;
        compared += isfinite(difference) ? 1 : 0;
    }
    return sqrt(squares / fmax(compared, 1));
}

static double spectrum_distance(const spoor_summary *first, const spoor_summary *second)
{
    double excess = 0;
    double weights = 0;
    for (size_t bin = 0; bin < SPOOR_SPECTRUM_BINS; bin++) {
        const double difference = log(first->spectrum[bin] / second->spectrum[bin]);
        const double noise = first->spectrum_noise[bin] + second->spectrum_noise[bin];
        const double weight = isfinite(difference) ? 1 / (noise + 0.01) : 0;
        excess += isfinite(difference) ? weight * (difference * difference - noise) : 0;
        weights += weight;
    }
    return sqrt(fmax(excess / weights, 0));
}

spoor_misfit spoor_misfit_of(const spoor_summary *observed, const spoor_summary *simulated)
{
    if (!isnan(observed->fst[0])) {
        return (spoor_misfit){
            .fst = log_distance(observed->fst, simulated->fst, SPOOR_FST_BINS, 0.01)};
    }
    /* The outermost quantiles are left out: selection lives there. */
    const size_t inner = SPOOR_NUM_QUANTILES - 2;
    return (spoor_misfit){
        spectrum_distance(observed, simulated),
        log_distance(observed->ld, simulated->ld, SPOOR_LD_BINS, 0),
        log_distance(observed->diversity + 1, simulated->diversity + 1, inner,
                     0.1 * observed->diversity[MEDIAN]),
        log_distance(observed->homozygosity + 1, simulated->homozygosity + 1, inner, 0.03),
    };
}

/* The divisors stand for how far the right model is off by chance. Each
 * weighs its statistic against the others in the choice of a history. */
double spoor_misfit_total(spoor_misfit misfit)
{
    return pow(misfit.spectrum / 0.07, 2) + pow(misfit.ld / 0.04, 2) +
           pow(misfit.diversity / 0.06, 2) + pow(misfit.homozygosity / 0.1, 2) +
           pow(misfit.fst / 0.06, 2);
}

/* Five to ten times those. Lower limits would warn of models that serve well enough, and higher
 * ones pass models that do not. */
const char *spoor_misfit_fault(spoor_misfit misfit)
{
    return misfit.spectrum > 0.35      ? "frequency spectrum"
           : misfit.ld > 0.4           ? "decay of linkage disequilibrium"
           : misfit.diversity > 0.45   ? "variation in diversity"
           : misfit.homozygosity > 0.8 ? "haplotype homozygosity"
           : misfit.fst > 0.4          ? "differences between populations"
                                       : NULL;
}

double spoor_misfit_recombination(const spoor_summary *observed, const spoor_summary *simulated)
{
    /* LD depends on rate times distance, so a change of rate slides its curve along the bins. */
    enum {
        STEPS_PER_BIN = 16,
        FARTHEST = 6 * STEPS_PER_BIN,
        LEAST_OVERLAP = 4
    };
    double best = INFINITY;
    double best_shift = 0;
    for (int step = -FARTHEST; step <= FARTHEST; step++) {
        const double shift = (double) step / STEPS_PER_BIN;
        double squares = 0;
        double compared = 0;
        for (int bin = 0; bin < SPOOR_LD_BINS; bin++) {
            const int below = (int) floor(bin + shift);
            if (below < 0 || below + 1 >= SPOOR_LD_BINS) {
                continue;
            }
            const double share = bin + shift - below;
            const double difference = log(observed->ld[bin]) -
                                      share * log(simulated->ld[below + 1]) -
                                      (1 - share) * log(simulated->ld[below]);
            squares += isfinite(difference) ? difference * difference : 0;
            compared += isfinite(difference) ? 1 : 0;
        }
        /* The small penalty settles a flat curve on no change. */
        const double distance = squares / compared + 1e-4 * shift * shift;
        if (compared >= LEAST_OVERLAP && distance < best) {
            best = distance;
            best_shift = shift;
        }
    }
    return exp2(best_shift);
}

static double variance_of_log(const double *quantiles)
{
    const double deviations_between = 2 * 1.2815516;
    return pow(log(quantiles[SPOOR_NUM_QUANTILES - 2] / quantiles[1]) / deviations_between, 2);
}

double spoor_misfit_excess_variance(const double *observed, const double *simulated)
{
    const double excess = variance_of_log(observed) - variance_of_log(simulated);
    return isfinite(excess) ? excess : 0;
}

double spoor_misfit_recombination_by_diversity(const spoor_summary *observed,
                                               const spoor_summary *simulated)
{
    const double ratio =
        variance_of_log(simulated->diversity) / variance_of_log(observed->diversity);
    return isnan(ratio) ? 1 : SPOOR_CLAMP(ratio, 0.33, 3);
}
