#include "scan/likelihood/census.h"

#include <inttypes.h>

#include "base/numeric.h"
#include "model/spectrum.h"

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
            const double called = class->count.called;
            census.differences += sites * 2 * class->count.derived *
                                  (called - class->count.derived) / (called * (called - 1));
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

bool spoor_has_divergence(const spoor_study *study)
{
    const spoor_census census = spoor_census_of(study->tally);
    return census.substitutions >
           (study->has_genotypes ? LEAST_SUBSTITUTIONS_PER_SNP * census.polarised_snps : 0);
}

spoor_rarest spoor_rarest_counts(const spoor_site_classes *classes)
{
    spoor_rarest rarest = {.derived = UINT32_MAX, .minor = UINT32_MAX};
    for (size_t index = 0; index < classes->count; index++) {
        const spoor_site_class class = classes->classes[index];
        if (spoor_class_segregates(class)) {
            rarest.derived = SPOOR_MIN(rarest.derived, class.low);
            rarest.minor = SPOOR_MIN(rarest.minor, SPOOR_MIN(class.low, class.called - class.high));
            rarest.snps += classes->sites[index];
        }
    }
    return rarest;
}

bool spoor_shows_filter(spoor_rarest rarest)
{
    return rarest.snps >= SNPS_TO_SHOW_A_FILTER;
}

bool spoor_has_fixed_class(const spoor_site_classes *classes, bool substituted)
{
    for (size_t index = 0; index < classes->count; index++) {
        if (classes->classes[index].low == (substituted ? classes->classes[index].called : 0)) {
            return true;
        }
    }
    return false;
}

int spoor_stated_classes(const spoor_file *spectrum, const spoor_study *study,
                         spoor_site_classes *classes_out, spoor_error *error)
{
    *classes_out = (spoor_site_classes){0};
    const spoor_stated_spectrum *stated = spectrum->content;
    if (stated == NULL) {
        return SPOOR_OK;
    }
    const uint32_t size = study->tally->most_called;
    const uint32_t stated_size = stated->classes.size;
    const bool one_short = stated->open_ended && stated_size + 1 == size;
    if (!one_short && (stated->open_ended ? stated_size != size : stated_size < size)) {
        return spoor_fail(error, SPOOR_ERR_DATA,
                          "%s: the spectrum's counts go up to %" PRIu32
                          ", but the input has %" PRIu32 " haplotypes",
                          spectrum->path, stated_size, size);
    }
    for (size_t index = 0; index < stated->classes.count; index++) {
        spoor_site_class class = stated->classes.classes[index];
        class.called += one_short;
        if (spoor_site_classes_add(classes_out, class, stated->classes.sites[index]) < 0) {
            return spoor_no_memory(error);
        }
    }
    return SPOOR_OK;
}

void spoor_note_impossible_sites(spoor_table *notes, double sites)
{
    if (sites > 0) {
        spoor_table_note(notes,
                         "%.0f sites have allele counts that the spectrum rules out, and "
                         "carry no weight",
                         sites);
    }
}
