#include "base/vector_math.h"
#include "methods/series/mixture.h"

/* The s of a class varies by this share, which bridges the gap to the next. */
#define CLASS_SPREAD 0.04F

/* A SNP that no class explains costs a fixed amount, and moves nothing. */
#define STRAY_DENSITY 1e-12F

#define LOAD(array) (*(const spoor_floats *) ((array) + snp))

void SPOOR_DEFINE_KERNEL(spoor_mixture_expect)(const spoor_snp_scores *scores, size_t first,
                                               size_t end, const spoor_score_mixture *mixture,
                                               spoor_mixture_sums *sums)
{
    const spoor_floats zero = {0};
    spoor_floats log_likelihood = {0}, excess_slope = {0}, excess_information = {0};
    spoor_floats members[SPOOR_S_CLASSES] = {0}, slopes[SPOOR_MOST_COVARIATES] = {0};
    spoor_ints lanes = {0};
    for (size_t lane = 0; lane < SPOOR_LANES(float); lane++) {
        lanes[lane] = (int32_t) lane;
    }
    for (size_t snp = first; snp < end; snp += SPOOR_LANES(float)) {
        const spoor_floats present =
            spoor_select_floats(lanes < (int32_t) (end - snp), zero + 1, zero);
        const spoor_floats exposure = LOAD(scores->exposure);
        const spoor_floats neutral =
            spoor_max_floats(1 + (float) mixture->excess * exposure, zero + SPOOR_LEAST_VARIANCE);
        spoor_floats z = LOAD(scores->z);
        for (size_t index = 0; index < mixture->num_covariates; index++) {
            z -= (float) mixture->slopes[index] * LOAD(scores->covariates[index]);
        }
        spoor_floats density[SPOOR_S_CLASSES], total = zero + STRAY_DENSITY;
        spoor_floats pull = {0}, widening = {0};
        for (size_t kind = 0; kind < SPOOR_S_CLASSES; kind++) {
            const spoor_floats mean = (float) mixture->s[kind] * LOAD(scores->root_information);
            const spoor_floats precision =
                1 / (neutral + CLASS_SPREAD * CLASS_SPREAD * mean * mean);
            const spoor_floats slope = (z - mean) * precision;
            const spoor_floats exponent =
                0.5F * (spoor_log2_floats(precision) - (float) M_LOG2E * slope * (z - mean));
            density[kind] = (float) mixture->share[kind] *
                            spoor_exp2_floats(spoor_max_floats(exponent, zero - 60));
            total += density[kind];
            pull += density[kind] * slope;
            widening += density[kind] * (slope * slope - precision);
        }
        const spoor_floats share = present / total;
        *(spoor_floats *) (scores->neutral_share + snp) = density[0] / total;
        for (size_t kind = 0; kind < SPOOR_S_CLASSES; kind++) {
            members[kind] += density[kind] * share;
        }
        for (size_t index = 0; index < mixture->num_covariates; index++) {
            slopes[index] += pull * share * LOAD(scores->covariates[index]);
        }
        log_likelihood += present * spoor_log2_floats(total);
        excess_slope += widening * share * exposure;
        excess_information += present * exposure * exposure / (neutral * neutral);
    }
    sums->log_likelihood += M_LN2 * spoor_sum_floats(log_likelihood);
    sums->excess_slope += spoor_sum_floats(excess_slope);
    sums->excess_information += spoor_sum_floats(excess_information);
    for (size_t kind = 0; kind < SPOOR_S_CLASSES; kind++) {
        sums->members[kind] += spoor_sum_floats(members[kind]);
    }
    for (size_t index = 0; index < mixture->num_covariates; index++) {
        sums->slopes[index] += spoor_sum_floats(slopes[index]);
    }
}
