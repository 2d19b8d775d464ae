#include "infer/strength/from_haplotypes.h"

#include "arg/nearby.h"
#include "base/numeric.h"

enum {
    /* Above the highest tenth of the neutral scores, and at least this many, their tail is taken to
     * be exponential. */
    LEAST_IN_TAIL = 10,
    TAIL_PARTS = 10,
};

int spoor_snp_strength(const spoor_contig *contig, size_t site, bool is_fixed,
                       const spoor_known_rates *rates, spoor_sweep_strength *strength_out,
                       spoor_error *error)
{
    const int64_t position = contig->position[site];
    spoor_sweep_stretch stretch;
    const int status = spoor_sweep_stretch_open(&stretch, contig, position, position, NULL, error);
    if (status == SPOOR_OK) {
        const spoor_cause cause = {is_fixed ? SPOOR_CAUSE_FIXED : SPOOR_CAUSE_VARIANT,
                                   (double) position, &stretch.contig, site - stretch.first_site,
                                   true};
        spoor_sweep_strength_find(&stretch, rates, &cause, 1, strength_out);
    }
    spoor_sweep_stretch_free(&stretch);
    return status;
}

int spoor_snp_score(const spoor_contig *contig, size_t site, bool is_fixed, int64_t reach,
                    const spoor_known_rates *rates, double *score_out, spoor_error *error)
{
    const int64_t position = contig->position[site];
    spoor_panel panel;
    spoor_contig near = *contig;
    near.num_panels = 1;
    near = spoor_contig_around(&near, position, position, reach, &panel);
    spoor_sweep_strength strength;
    const int status = spoor_snp_strength(&near, site - (size_t) (near.position - contig->position),
                                          is_fixed, rates, &strength, error);
    *score_out = status == SPOOR_OK ? 0 : NAN;
    for (size_t part = 0; status == SPOOR_OK && part < strength.s.count; part++) {
        *score_out += strength.s.parts[part].weight * strength.s.parts[part].mean;
    }
    return status == SPOOR_ERR_UNSUITED ? SPOOR_OK : status;
}

double spoor_score_p_value(const double *neutral, size_t count, double score)
{
    const size_t in_tail = SPOOR_MAX(count / TAIL_PARTS, LEAST_IN_TAIL);
    if (count < 2 * in_tail || isnan(score)) {
        return NAN;
    }
    const double threshold = neutral[count - 1 - in_tail];
    if (score <= threshold) {
        return (double) (count + 1 - spoor_lower_bound_real(neutral, count, score)) /
               (double) (count + 1);
    }
    double excess = 1e-9;
    for (size_t index = count - in_tail; index < count; index++) {
        excess += neutral[index] - threshold;
    }
    /* The exponential's scale is itself an estimate, which makes this tail a power. */
    return (double) (in_tail + 1) / (double) (count + 1) *
           pow(1 + (score - threshold) / excess, -(double) in_tail);
}
