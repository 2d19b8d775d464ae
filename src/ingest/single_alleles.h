/* Samples that give one allele at a site, though they are written as homozygotes: pseudo-haploid
 * calls from one read, haploids and inbred lines. Files mix them with true diploids. */
#pragma once

#include "model/contig.h"

/* One sample's heterozygous calls, and those expected at its called sites. Start from {0}. */
typedef struct {
    double seen, expected;
} spoor_heterozygosity;

/* Add a spread of the sites of a panel with haplotypes, to the sums of the individuals' numbers in
 * `sample_of`. Returns how many sites that was. */
size_t spoor_heterozygosity_add(const spoor_contig *contig, const spoor_panel *panel,
                                const uint32_t *sample_of, spoor_heterozygosity *sums);

/* Say which of the samples give one allele, and return how many do. */
size_t spoor_find_single_alleles(const spoor_heterozygosity *sums, size_t count, bool *single_out);

/* An individual's called and derived copies. */
static inline spoor_count spoor_individual_count(const spoor_panel *panel, size_t site,
                                                 size_t individual)
{
    const uint64_t *derived = spoor_derived_row(panel, site);
    const uint64_t *missing = spoor_missing_row(panel, site);
    if (panel->ploidy == 2) {
        const unsigned shift = individual % 32 * 2;
        const uint32_t absent = missing == NULL ? 0 : missing[individual / 32] >> shift & 3;
        const uint32_t carried = derived[individual / 32] >> shift & 3;
        return (spoor_count){2 - (absent + 1) / 2, (carried + 1) / 2};
    }
    spoor_count count = {0};
    for (size_t slot = panel->first_haplotype[individual];
         slot < panel->first_haplotype[individual + 1]; slot++) {
        count.called += missing == NULL || !spoor_bit(missing, slot);
        count.derived += spoor_bit(derived, slot);
    }
    return count;
}
