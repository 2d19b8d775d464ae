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
