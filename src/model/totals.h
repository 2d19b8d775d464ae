/* Counts over all the panels of a contig. */
#pragma once

#include "model/contig.h"

static inline size_t spoor_contig_haplotypes(const spoor_contig *contig)
{
    size_t count = 0;
    for (size_t index = 0; index < contig->num_panels; index++) {
        count += contig->panels[index].num_haplotypes;
    }
    return count;
}

static inline spoor_count spoor_contig_count(const spoor_contig *contig, size_t site)
{
    spoor_count total = {0};
    for (size_t index = 0; index < contig->num_panels; index++) {
        total.called += contig->panels[index].counts[site].called;
        total.derived += contig->panels[index].counts[site].derived;
    }
    return total;
}

/* The chance that two different haplotypes differ at a site. */
static inline double spoor_heterozygosity_of(spoor_count count)
{
    return count.called < 2 ? 0
                            : 2.0 * count.derived * (count.called - count.derived) /
                                  ((double) count.called * (count.called - 1));
}
