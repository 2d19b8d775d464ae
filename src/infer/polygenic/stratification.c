#include "infer/polygenic/stratification.h"

#include <string.h>

#include "base/numeric.h"
#include "infer/pca/pca.h"

enum {
    NUM_COMPONENTS = 5,
    LEAST_SNPS = 5
};

/* Both lists are in the input's order. Returns how many loci are common enough to be found. */
static size_t pick_snps(const spoor_trait_loci *loci, const spoor_dosages *all,
                        spoor_dosage_snp *snps_out, double *effects_out)
{
    size_t count = 0;
    for (size_t first = 0, end = 0, locus = 0; first < all->count; first = end) {
        const char *contig = all->snps[first].contig;
        end = SPOOR_BISECT(at, first, all->count, strcmp(all->snps[at].contig, contig) == 0);
        const int64_t number = spoor_names_find(&loci->contigs, contig);
        for (; locus < loci->num_loci && loci->loci[locus].contig <= number; locus++) {
            const spoor_trait_locus *own = &loci->loci[locus];
            const size_t at =
                SPOOR_BISECT(snp, first, end, all->snps[snp].position < own->position);
            if (own->contig == number && at < end && all->snps[at].position == own->position) {
                snps_out[count] = all->snps[at];
                effects_out[count++] = own->effect;
            }
        }
    }
    return count;
}

/* Without stratification, each centred effect could as well have had the other sign. */
static void correlate(const double *effects, const double *loadings, size_t component,
                      spoor_stratification *result)
{
    const size_t count = result->num_snps;
    double means[2] = {0}, products = 0, variance = 0, squares[2] = {0};
    for (size_t snp = 0; snp < count; snp++) {
        means[0] += effects[snp] / (double) count;
        means[1] += isnan(loadings[snp]) ? 0 : loadings[snp] / (double) count;
    }
    for (size_t snp = 0; snp < count; snp++) {
        const double effect = effects[snp] - means[0];
        const double loading = isnan(loadings[snp]) ? 0 : loadings[snp] - means[1];
        products += effect * loading;
        variance += pow(effect * loading, 2);
        squares[0] += effect * effect;
        squares[1] += loading * loading;
    }
    const double z = products / sqrt(variance);
    if (fabs(z) > fabs(result->z)) {
        result->component = component + 1;
        result->z = z;
        result->correlation = products / sqrt(squares[0] * squares[1]);
    }
}

static int check(const spoor_trait_loci *loci, const spoor_pca *pca, spoor_arena *arena,
                 spoor_stratification *result, spoor_error *error)
{
    const size_t tried = SPOOR_MIN(pca->components.count, pca->components.num_used / 2);
    spoor_dosages picked = pca->dosages;
    picked.snps = SPOOR_NEW(arena, spoor_dosage_snp, loci->num_loci);
    double *effects = SPOOR_NEW(arena, double, loci->num_loci);
    double *loadings = SPOOR_NEW(arena, double, loci->num_loci *tried);
    if (arena->failed) {
        return spoor_no_memory(error);
    }
    result->num_snps = picked.count = pick_snps(loci, &pca->dosages, picked.snps, effects);
    if (picked.count < LEAST_SNPS) {
        return spoor_fail(error, SPOOR_ERR_UNSUITED, "too few of the trait's SNPs are common");
    }
    const int status = spoor_components_regress(&picked, &pca->components, tried, loadings, error);
    for (size_t component = 0; status == SPOOR_OK && component < tried; component++) {
        correlate(effects, loadings + component * picked.count, component, result);
    }
    result->p_value = -expm1((double) tried * log1p(-erfc(fabs(result->z) / M_SQRT2)));
    return status;
}

int spoor_check_stratification(const spoor_trait_loci *loci, const spoor_input_settings *input,
                               spoor_stratification *result_out, spoor_error *error)
{
    *result_out = (spoor_stratification){.correlation = NAN, .p_value = NAN};
    const spoor_pca_settings settings = {*input, NUM_COMPONENTS, .least_frequency = 0.05,
                                         .prunes = true};
    spoor_pca pca;
    int status = spoor_pca_run(&settings, NULL, &pca, error);
    status = status ? status : check(loci, &pca, &pca.arena, result_out, error);
    spoor_pca_free(&pca);
    return status;
}
