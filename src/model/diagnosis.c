#include "model/diagnosis.h"

#include <math.h>

#include "base/numeric.h"

enum {
    /* Set by judgement. Lower bounds would claim a trait from one genealogy, or from chance. */
    FEWEST_SITES = 200,
    FEWEST_HAPLOTYPES = 20
};

/* Shares of what a random-mating population of constant size has. In simulations a tenfold
 * contraction leaves 0.28 of the singletons or more, and a hundredfold one may pass for an array.
 */
#define FEW_RARE_VARIANTS 0.25
#define FEW_HETEROZYGOTES 0.3

void spoor_diagnosis_merge(spoor_diagnosis *sum, const spoor_diagnosis *part)
{
    sum->num_sites += part->num_sites;
    sum->called += part->called;
    sum->singletons += part->singletons;
    sum->doubletons += part->doubletons;
    sum->heterozygotes += part->heterozygotes;
    sum->expected_heterozygotes += part->expected_heterozygotes;
}

double spoor_diagnosis_inbreeding(const spoor_diagnosis *diagnosis)
{
    return diagnosis->expected_heterozygotes > 0
               ? 1 - diagnosis->heterozygotes / diagnosis->expected_heterozygotes
               : NAN;
}

spoor_input_traits spoor_diagnosis_traits(const spoor_diagnosis *diagnosis)
{
    spoor_input_traits traits = {0};
    if (diagnosis->num_sites < FEWEST_SITES) {
        return traits;
    }
    traits.inbred = spoor_diagnosis_inbreeding(diagnosis) > 1 - FEW_HETEROZYGOTES;
    /* In inbred lines the rarest allele comes in two copies. */
    const uint64_t rarest = diagnosis->singletons + (traits.inbred ? diagnosis->doubletons : 0);
    const uint32_t size = (uint32_t) (diagnosis->called / diagnosis->num_sites) >> traits.inbred;
    traits.lacks_rare_variants =
        size >= FEWEST_HAPLOTYPES &&
        (double) rarest < FEW_RARE_VARIANTS * (double) diagnosis->num_sites / spoor_harmonic(size);
    return traits;
}
