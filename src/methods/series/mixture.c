#include "methods/series/mixture.h"

#include <math.h>

#include "base/eigen.h"
#include "base/memory.h"
#include "base/numeric.h"
#include "base/statistics.h"

enum {
    MOST_ROUNDS = 200,
    SPREAD_SAMPLE = 10000,
    SUMMED_AT_ONCE = 4096 /* In floats. */
};

/* The nearest classes could take in the tails of the neutral SNPs by chance, and so make drift
 * seem less. They are used only for this gain in log likelihood. */
#define FAR_DISTANCE 4.5
#define CLEAR_GAIN 4

#define SETTLED 0.01 /* A round's gain in log likelihood. */

/* In standard deviations of the estimates of s. Weaker selection cannot be told from drift. */
static const double class_distances[SPOOR_S_CLASSES / 2] = {2.8, 3.3, 3.8, 4.3, 4.9,
                                                            5.7, 6.8, 8.5, 11};

static int place_classes(const spoor_snp_scores *scores, spoor_score_mixture *self,
                         spoor_error *error)
{
    const size_t count = SPOOR_MIN(scores->count, SPREAD_SAMPLE);
    spoor_arena arena = {0};
    double *sizes = SPOOR_NEW(&arena, double, count);
    if (sizes == NULL) {
        return spoor_no_memory(error);
    }
    for (size_t index = 0; index < count; index++) {
        const size_t snp = index * scores->count / count;
        sizes[index] = fabsf(scores->z[snp]) / scores->root_information[snp];
    }
    const double deviation = spoor_quantile(sizes, spoor_sort_known(sizes, count), 0.5) / 0.6745;
    for (size_t kind = 1; kind < SPOOR_S_CLASSES; kind++) {
        self->s[kind] = (kind % 2 ? 1 : -1) * deviation * class_distances[(kind - 1) / 2];
    }
    spoor_arena_free(&arena);
    return SPOOR_OK;
}

/* The covariates' cross products, by their eigenvectors, as some may repeat others. */
typedef struct {
    double values[SPOOR_MOST_COVARIATES], vectors[SPOOR_MOST_COVARIATES * SPOOR_MOST_COVARIATES];
} cross_products;

static int cross(const spoor_snp_scores *scores, size_t width, cross_products *products_out,
                 spoor_error *error)
{
    double matrix[SPOOR_MOST_COVARIATES * SPOOR_MOST_COVARIATES] = {0};
    for (size_t cell = 0; cell < width * width; cell++) {
        const float *one = scores->covariates[cell / width],
                    *other = scores->covariates[cell % width];
        for (size_t snp = 0; snp < scores->count; snp++) {
            matrix[cell] += (double) one[snp] * other[snp];
        }
    }
    return width == 0 ? SPOOR_OK
                      : spoor_all_eigenvectors(matrix, width, products_out->values,
                                               products_out->vectors, error);
}

/* EM for the shares, and Fisher's scoring for the rest. */
static void improve(spoor_score_mixture *self, const spoor_mixture_sums *sums, size_t count,
                    const cross_products *products)
{
    const size_t width = self->num_covariates;
    const double variance = fmax(1 + self->excess, SPOOR_LEAST_VARIANCE);
    for (size_t rank = 0; rank < width && products->values[rank] > 1e-9 * products->values[0];
         rank++) {
        const double *vector = products->vectors + rank * width;
        const double step =
            variance * spoor_dot(vector, sums->slopes, width) / products->values[rank];
        for (size_t index = 0; index < width; index++) {
            self->slopes[index] += step * vector[index];
        }
    }
    for (size_t kind = 0; kind < SPOOR_S_CLASSES; kind++) {
        self->share[kind] =
            self->share[kind] > 0 ? fmax(sums->members[kind] / (double) count, 1e-10) : 0;
    }
    if (self->range != SPOOR_NO_EXCESS) {
        self->excess = fmax(self->excess + sums->excess_slope / sums->excess_information,
                            self->range == SPOOR_ANY_EXCESS ? SPOOR_LEAST_VARIANCE - 1 : 0);
    }
}

static spoor_mixture_sums expect(const spoor_snp_scores *scores, const spoor_score_mixture *mixture)
{
    spoor_mixture_sums sums = {0};
    for (size_t first = 0; first < scores->count; first += SUMMED_AT_ONCE) {
        SPOOR_KERNEL(spoor_mixture_expect)
        (scores, first, SPOOR_MIN(first + SUMMED_AT_ONCE, scores->count), mixture, &sums);
    }
    return sums;
}

static void converge(const spoor_snp_scores *scores, const cross_products *products, double nearest,
                     spoor_score_mixture *mixture)
{
    mixture->share[0] = 1;
    for (size_t kind = 1; kind < SPOOR_S_CLASSES; kind++) {
        mixture->share[kind] = class_distances[(kind - 1) / 2] >= nearest ? 0.002 : 0;
        mixture->share[0] -= mixture->share[kind];
    }
    mixture->log_likelihood = -INFINITY;
    for (int round = 0; round < MOST_ROUNDS; round++) {
        const spoor_mixture_sums sums = expect(scores, mixture);
        const double gain = sums.log_likelihood - mixture->log_likelihood;
        mixture->log_likelihood = sums.log_likelihood;
        if (fabs(gain) < SETTLED) {
            break;
        }
        improve(mixture, &sums, scores->count, products);
    }
}

int spoor_score_mixture_fit(const spoor_snp_scores *scores, spoor_score_mixture *mixture,
                            spoor_error *error)
{
    cross_products products = {0};
    if (place_classes(scores, mixture, error) ||
        cross(scores, mixture->num_covariates, &products, error)) {
        return error->status;
    }
    converge(scores, &products, FAR_DISTANCE, mixture);
    spoor_score_mixture fuller = *mixture;
    converge(scores, &products, 0, &fuller);
    fuller.log_likelihood -= CLEAR_GAIN;
    if (fuller.log_likelihood > mixture->log_likelihood) {
        *mixture = fuller;
    } else {
        expect(scores, mixture); /* For its own `neutral_share`. */
    }
    return SPOOR_OK;
}
