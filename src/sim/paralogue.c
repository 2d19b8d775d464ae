#include "sim/paralogue.h"

#include "base/numeric.h"

void spoor_collapse_paralogue(const spoor_contig *contig, spoor_interval paralogue,
                              double fixed_share, spoor_random *random)
{
    const spoor_panel *panel = &contig->panels[0];
    for (size_t site = spoor_lower_bound(contig->position, contig->num_sites, paralogue.start);
         site < contig->num_sites && contig->position[site] <= paralogue.end; site++) {
        uint64_t *row = spoor_derived_row(panel, site);
        const bool is_fixed = spoor_random_uniform(random) < fixed_share;
        for (uint32_t first = 0; first < panel->num_haplotypes; first += 2) {
            const bool has_it = is_fixed ? spoor_random_uniform(random) < 0.93
                                         : spoor_bit(row, first) || spoor_bit(row, first + 1);
            const bool on_first = spoor_random_uniform(random) < 0.5;
            spoor_set_allele(row, spoor_missing_row(panel, site), first, has_it && on_first);
            spoor_set_allele(row, spoor_missing_row(panel, site), first + 1, has_it && !on_first);
        }
    }
}
