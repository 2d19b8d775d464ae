#include "base/numeric.h"
#include "base/vector_math.h"
#include "trees/strength/chain.h"

#define LANES SPOOR_LANES(double)
#define AT(pointer) (*(spoor_doubles *) (pointer))

/* Smaller values are taken for zero, so that no product is denormal. Exponents are of 2. */
#define LEAST_MASS 0x1p-600
#define LEAST_EXPONENT (-300)
#define MOST_EXPONENT 300

static inline spoor_doubles all(double value)
{
    return (spoor_doubles){0} + value;
}

/* The normal distribution function, from the fit of erfc to t exp(-z^2 + P(t)) with
 * t = 1 / (1 + z / 2), whose relative error is below 1.2e-7 throughout. */
static inline spoor_doubles normal_below(spoor_doubles deviate)
{
    static const double fit[] = {0.17087277,  -0.82215223, 1.48851587, -1.13520398, 0.27886807,
                                 -0.18628806, 0.09678418,  0.37409196, 1.00002368,  -1.26551223};
    spoor_doubles z = (spoor_doubles) ((spoor_longs) deviate & INT64_MAX) * M_SQRT1_2;
    z = spoor_select_doubles(z < 7, z, all(7));
    const spoor_doubles t = 2 / (2 + z);
    spoor_doubles sum = all(fit[0]);
#pragma GCC unroll 9
    for (size_t term = 1; term < SPOOR_COUNT(fit); term++) {
        sum = sum * t + fit[term];
    }
    const spoor_doubles tail = 0.5 * t * spoor_exp2_doubles((sum - z * z) * M_LOG2E);
    return spoor_select_doubles(deviate < 0, tail, 1 - tail);
}

void SPOOR_DEFINE_KERNEL(spoor_chain_drift)(const spoor_chain *chain,
                                            const spoor_chain_stretch *stretch, double s,
                                            spoor_transition *transition)
{
    const double h = chain->dominance;
    for (size_t bin = 0; bin < chain->padded; bin += LANES) {
        spoor_doubles p = AT(chain->frequency + bin);
        const spoor_doubles variance = p * (1 - p) * ((double) stretch->stride / stretch->size);
        for (size_t generation = 0; generation < stretch->stride; generation++) {
            p -= s * p * (1 - p) * (p + h * (1 - 2 * p)) / (1 + s * p * (2 * h * (1 - p) + p));
        }
        AT(transition->mean + bin) = p;
        for (size_t lane = 0; lane < LANES; lane++) {
            /* Loss and fixation have no spread, and are still divided by it. */
            transition->spread[bin + lane] = sqrt(variance[lane] + 1e-100);
        }
    }
}

void SPOOR_DEFINE_KERNEL(spoor_chain_integrate)(const spoor_chain *chain,
                                                spoor_transition *transition)
{
    for (size_t bin = 0; bin < chain->num_bins; bin += LANES) {
        spoor_moves moves = {INT32_MAX, INT32_MIN};
        spoor_doubles least = all(1), most = all(0), first = all(0), last = all(1);
        for (size_t lane = 0; lane < LANES && bin + lane < chain->num_bins; lane++) {
            const spoor_moves range = transition->range[bin + lane];
            const int32_t from = (int32_t) (bin + lane);
            moves.least = SPOOR_MIN(moves.least, range.least - from);
            moves.most = SPOOR_MAX(moves.most, range.most - from);
            least[lane] = range.least - from;
            most[lane] = range.most - from;
            first[lane] = chain->edge[range.least];
            last[lane] = chain->edge[range.most + 1];
        }
        const spoor_doubles mean = AT(transition->mean + bin);
        const spoor_doubles precision = 1 / AT(transition->spread + bin);
        const spoor_doubles whole =
            normal_below((last - mean) * precision) - normal_below((first - mean) * precision);
        const spoor_doubles scale = spoor_select_doubles(whole > 0, 1 / whole, all(0));
        const double *edges = chain->edge + bin;
        spoor_doubles below = normal_below((AT(edges + moves.least) - mean) * precision);
        for (int32_t move = moves.least; move <= moves.most; move++) {
            const spoor_doubles above = normal_below((AT(edges + move + 1) - mean) * precision);
            const spoor_longs within = (least <= (double) move) & (most >= (double) move);
            AT(spoor_transition_row(transition, move) + bin + move) +=
                spoor_select_doubles(within, (above - below) * scale, all(0));
            below = above;
        }
    }
}

void SPOOR_DEFINE_KERNEL(spoor_chain_weigh)(const spoor_chain *chain, const spoor_step_terms *terms,
                                            double offset, double *weights_out)
{
    const spoor_step_terms own = *terms;
    const double *const *logs = (const double *const *) chain->log_frequency;
    for (size_t bin = 0; bin < chain->padded; bin += LANES) {
        spoor_doubles exponent = -offset - own.events[0] * AT(logs[0] + bin) -
                                 own.events[1] * AT(logs[1] + bin) -
                                 own.exposure[0] * M_LOG2E * AT(chain->inverse[0] + bin) -
                                 own.exposure[1] * M_LOG2E * AT(chain->inverse[1] + bin);
        const spoor_longs counts = exponent > LEAST_EXPONENT;
        exponent = spoor_select_doubles(exponent < MOST_EXPONENT, exponent, all(MOST_EXPONENT));
        exponent = spoor_select_doubles(counts, exponent, all(0));
        AT(weights_out + bin) = spoor_select_doubles(counts, spoor_exp2_doubles(exponent), all(0));
    }
}

double SPOOR_DEFINE_KERNEL(spoor_chain_advance)(const spoor_transition *transition,
                                                const double *from, const double *weights,
                                                double scale, size_t first, size_t end,
                                                double *to_out)
{
    const size_t length = transition->row_length;
    const double *unmoved = spoor_transition_row(transition, 0);
    const spoor_moves *arrivals = transition->arrivals;
    spoor_doubles total = {0};
    for (size_t bin = first; bin < end; bin += LANES) {
        const spoor_moves moves = arrivals[bin / SPOOR_BIN_BLOCK];
        spoor_doubles even = {0}, odd = {0};
        if (moves.least <= moves.most) {
            const double *chance = unmoved + (ptrdiff_t) length * moves.least + bin;
            const double *source = from + bin - moves.least;
            int32_t left = moves.most - moves.least + 1;
            for (; left > 1; left -= 2, chance += 2 * length, source -= 2) {
                even += AT(chance) * AT(source);
                odd += AT(chance + length) * AT(source - 1);
            }
            if (left == 1) {
                even += AT(chance) * AT(source);
            }
        }
        spoor_doubles mass = (even + odd) * scale * AT(weights + bin);
        mass = spoor_select_doubles(mass > LEAST_MASS, mass, all(0));
        AT(to_out + bin) = mass;
        total += mass;
    }
    return spoor_sum_doubles(total);
}

void SPOOR_DEFINE_KERNEL(spoor_chain_retreat)(const spoor_chain *chain,
                                              const spoor_transition *transition,
                                              const double *later, double *earlier_out)
{
    for (size_t bin = 0; bin < chain->padded; bin += LANES) {
        spoor_doubles sum = {0};
        for (int32_t move = transition->moves.least; move <= transition->moves.most; move++) {
            sum += AT(spoor_transition_row(transition, move) + bin + move) * AT(later + bin + move);
        }
        AT(earlier_out + bin) = spoor_select_doubles(sum > LEAST_MASS, sum, all(0));
    }
}
