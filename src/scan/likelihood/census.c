#include "scan/likelihood/census.h"

#include "base/numeric.h"

/* Even a sister species is fixed at about as many sites as vary in the sample. */
static const double LEAST_SUBSTITUTIONS_PER_SNP = 0.25;

/* Among fewer SNPs, rare variants can be absent by chance. */
static const double SNPS_TO_SHOW_A_FILTER = 100;

spoor_census spoor_census_of(const spoor_tally *tally)
{
    spoor_census census = {0};
    for (size_t index = 0; index < tally->num_classes; index++) {
        const spoor_tally_class *class = &tally->classes[index];
        const double sites = (double) class->sites;
        const bool mostly_derived =
            class->polarised && 2 * class->count.derived > class->count.called;
        if (spoor_segregates(class->count)) {
            census.snps += sites;
            census.polarised_snps += class->polarised ? sites : 0;
            census.mostly_derived_snps += mostly_derived ? sites : 0;
        } else if (mostly_derived) {
            census.substitutions += sites;
        } else {
            census.invariant += sites;
        }
    }
    return census;
}

bool spoor_census_has_divergence(spoor_census census)
{
    return census.substitutions > 0 &&
           census.substitutions >= LEAST_SUBSTITUTIONS_PER_SNP * census.polarised_snps;
}

uint32_t spoor_least_minor_count(const spoor_site_classes *classes)
{
    uint32_t least = UINT32_MAX;
    double snps = 0;
    for (size_t index = 0; index < classes->count; index++) {
        const spoor_site_class class = classes->classes[index];
        if (spoor_class_segregates(class)) {
            least = SPOOR_MIN(least, SPOOR_MIN(class.low, class.called - class.high));
            snps += classes->sites[index];
        }
    }
    return snps < SNPS_TO_SHOW_A_FILTER ? 1 : least;
}
