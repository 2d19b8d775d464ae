/* An allele's youth is the normal deviate of its rank by age among neutral alleles of its
 * frequency. Ranks change little with the history, or with errors in the trees. Strong selection
 * raises the mean youth by m(x), which simulations give, so the share is the mean of youth / m(x).
 */
#include "trees/polygenic/dfe.h"

#include <stdlib.h>

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_linalg.h>
#include <gsl/gsl_statistics_double.h>

#include "base/memory.h"
#include "base/numeric.h"
#include "base/random.h"
#include "base/statistics.h"

enum {
    LEAST_LOCI = 20,
    NUM_PEERS = 400, /* The neutral alleles that one is ranked among. */
    NUM_RESAMPLES = 999,
    /* Beyond the kinds: the controls' youth among the neutral simulations. */
    CONTROL_AMONG_SIMULATED = SPOOR_NUM_DFE_KINDS,
    NUM_MEANS
};

/* The rarest alleles have hardly any shift, and would swamp the mean. */
#define LEAST_SHIFT 0.25

/* A least-squares parabola in the log odds. Start from {0}. */
typedef struct {
    double products[3][3], terms[3];
} parabola;

static void add_point(parabola *self, double x, double y)
{
    const double powers[3] = {1, x, x * x};
    for (int row = 0; row < 3; row++) {
        self->terms[row] += powers[row] * y;
        for (int column = 0; column < 3; column++) {
            self->products[row][column] += powers[row] * powers[column];
        }
    }
}

static void solve(parabola *self)
{
    /* All the frequencies may be alike. */
    for (int row = 0; row < 3; row++) {
        self->products[row][row] += 0.01;
    }
    gsl_matrix_view products = gsl_matrix_view_array(self->products[0], 3, 3);
    gsl_vector_view terms = gsl_vector_view_array(self->terms, 3);
    gsl_linalg_cholesky_decomp1(&products.matrix);
    gsl_linalg_cholesky_svx(&products.matrix, &terms.vector);
}

static double value_at(const parabola *self, double x)
{
    return self->terms[0] + x * (self->terms[1] + x * self->terms[2]);
}

typedef struct {
    double log_odds;
    double youth[NUM_MEANS], counts[NUM_MEANS];
} locus;

static int compare_alleles(const void *first, const void *second)
{
    const spoor_dated_allele *a = first, *b = second;
    return a->log_odds != b->log_odds ? SPOOR_COMPARE(a->log_odds, b->log_odds)
           : a->locus != b->locus     ? SPOOR_COMPARE(a->locus, b->locus)
                                      : SPOOR_COMPARE(a->log_age, b->log_age);
}

/* Give each locus the mean youth of its alleles. Peers differ a little in frequency, so the trend
 * of age with that is taken out first. */
static void rank_among(const spoor_dated_alleles *alleles, const spoor_dated_alleles *peers,
                       int mean, locus *loci)
{
    parabola trend = {0};
    for (size_t index = 0; index < peers->count; index++) {
        add_point(&trend, peers->items[index].log_odds, peers->items[index].log_age);
    }
    solve(&trend);
    const size_t count = SPOOR_MIN(NUM_PEERS, peers->count);
    for (size_t index = 0; index < alleles->count; index++) {
        const spoor_dated_allele *own = &alleles->items[index];
        const size_t middle =
            SPOOR_BISECT(at, 0, peers->count, compare_alleles(&peers->items[at], own) < 0);
        const size_t first = SPOOR_MIN(middle - SPOOR_MIN(middle, count / 2), peers->count - count);
        const double age = own->log_age - value_at(&trend, own->log_odds);
        double older = 0.5;
        for (const spoor_dated_allele *peer = peers->items + first;
             peer < peers->items + first + count; peer++) {
            const double other = peer->log_age - value_at(&trend, peer->log_odds);
            older += (other > age) + 0.5 * (other == age);
        }
        locus *sums = &loci[own->locus];
        const double youth = gsl_cdf_ugaussian_Pinv(older / (double) (count + 1));
        sums->youth[mean] += (youth - sums->youth[mean]) / ++sums->counts[mean];
    }
}

/* Of all the loci, or with `random` of a resample. The neutral alleles' own youth is taken off,
 * which carries their sampling error. */
static void estimate(const locus *loci, size_t count, spoor_random *random, size_t *picks,
                     double *trait_out, double *controls_out)
{
    parabola shift = {0};
    double control = 0, neutral = 0;
    for (size_t index = 0; index < count; index++) {
        picks[index] = random != NULL ? spoor_random_below(random, count) : index;
        const locus *own = &loci[picks[index]];
        add_point(&shift, own->log_odds,
                  own->youth[SPOOR_DFE_STRONG] - own->youth[SPOOR_DFE_NEUTRAL]);
        control += own->youth[SPOOR_DFE_CONTROL] / (double) count;
        neutral += own->youth[SPOOR_DFE_NEUTRAL] / (double) count;
    }
    solve(&shift);
    *trait_out = *controls_out = 0;
    for (size_t index = 0; index < count; index++) {
        const locus *own = &loci[picks[index]];
        const double unit = fmax(value_at(&shift, own->log_odds), LEAST_SHIFT) * (double) count;
        *trait_out += (own->youth[SPOOR_DFE_TRAIT] - control) / unit;
        *controls_out += (own->youth[CONTROL_AMONG_SIMULATED] - neutral) / unit;
    }
}

static double as_share(double value)
{
    return SPOOR_CLAMP(value, 0, 1);
}

int spoor_fit_trait_dfe(spoor_dated_alleles alleles[SPOOR_NUM_DFE_KINDS], uint64_t seed,
                        spoor_strong_share shares_out[2], spoor_error *error)
{
    const size_t count = alleles[SPOOR_DFE_TRAIT].count;
    if (count < LEAST_LOCI) {
        return spoor_fail(error, SPOOR_ERR_UNSUITED,
                          "--dfe takes hundreds of loci, and %zu have control SNPs near them",
                          count);
    }
    spoor_arena arena = {0};
    locus *loci = SPOOR_NEW(&arena, locus, count);
    size_t *picks = SPOOR_NEW(&arena, size_t, count);
    double *resampled = SPOOR_NEW(&arena, double, (size_t) 2 * NUM_RESAMPLES);
    if (arena.failed) {
        spoor_arena_free(&arena);
        return spoor_no_memory(error);
    }
    for (int kind = 0; kind < SPOOR_NUM_DFE_KINDS; kind++) {
        qsort(alleles[kind].items, alleles[kind].count, sizeof(spoor_dated_allele),
              compare_alleles);
    }
    for (size_t index = 0; index < count; index++) {
        const spoor_dated_allele *own = &alleles[SPOOR_DFE_TRAIT].items[index];
        loci[own->locus].log_odds = own->log_odds;
    }
    for (int mean = 0; mean < NUM_MEANS; mean++) {
        rank_among(&alleles[mean == CONTROL_AMONG_SIMULATED ? SPOOR_DFE_CONTROL : mean],
                   &alleles[mean <= SPOOR_DFE_CONTROL ? SPOOR_DFE_CONTROL : SPOOR_DFE_NEUTRAL],
                   mean, loci);
    }
    double estimates[2];
    estimate(loci, count, NULL, picks, &estimates[0], &estimates[1]);
    spoor_random random = spoor_random_stream(seed, 0);
    for (size_t turn = 0; turn < NUM_RESAMPLES; turn++) {
        estimate(loci, count, &random, picks, &resampled[turn], &resampled[NUM_RESAMPLES + turn]);
    }
    for (size_t which = 0; which < 2; which++) {
        double *own = resampled + which * NUM_RESAMPLES;
        const double z = estimates[which] / gsl_stats_sd(own, 1, NUM_RESAMPLES);
        spoor_sort_reals(own, NUM_RESAMPLES);
        /* An estimate beyond a bound is no surer for that, so its interval keeps its width. */
        const double share = as_share(estimates[which]), moved = share - estimates[which];
        shares_out[which] =
            (spoor_strong_share){share, as_share(spoor_quantile(own, NUM_RESAMPLES, 0.025) + moved),
                                 as_share(spoor_quantile(own, NUM_RESAMPLES, 0.975) + moved), z,
                                 erfc(fabs(z) / M_SQRT2)};
    }
    spoor_arena_free(&arena);
    return SPOOR_OK;
}
