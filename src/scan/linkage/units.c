#include "scan/linkage/units.h"

#include "base/numeric.h"

spoor_units spoor_haplotype_units(const spoor_panel *panel)
{
    return (spoor_units){panel, panel->num_haplotypes, 1, panel->words_per_site};
}

spoor_units spoor_individual_units(const spoor_panel *panel)
{
    uint32_t highest = panel->ploidy;
    for (uint32_t unit = 0; panel->ploidy == 0 && unit < panel->num_individuals; unit++) {
        highest =
            SPOOR_MAX(highest, panel->first_haplotype[unit + 1] - panel->first_haplotype[unit]);
    }
    return (spoor_units){panel, panel->num_individuals, highest,
                         spoor_words_for(panel->num_individuals)};
}
