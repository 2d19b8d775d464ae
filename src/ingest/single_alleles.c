#include "ingest/single_alleles.h"

#include "model/totals.h"

enum {
    MOST_SITES = 10000, /* Of a contig. */
    /* A diploid then shows none with a chance of e^-10, linkage aside. */
    ENOUGH_EXPECTED = 10
};

/* Shares of the expected heterozygotes, set by judgement: of one sample, and of a sample of inbred
 * lines as a whole. */
#define NEXT_TO_NONE 0.05
#define FEW_IN_ALL 0.3

size_t spoor_heterozygosity_add(const spoor_contig *contig, const spoor_panel *panel,
                                const uint32_t *sample_of, spoor_heterozygosity *sums)
{
    const size_t stride = contig->num_sites / MOST_SITES + 1;
    for (size_t site = 0; panel->ploidy != 1 && site < contig->num_sites; site += stride) {
        const spoor_count all = spoor_contig_count(contig, site);
        if (!spoor_segregates(all)) {
            continue;
        }
        const double p = (double) all.derived / all.called;
        for (size_t individual = 0; individual < panel->num_individuals; individual++) {
            const spoor_count own = spoor_individual_count(panel, site, individual);
            sums[sample_of[individual]].seen += spoor_segregates(own);
            sums[sample_of[individual]].expected += (own.called > 1) * 2 * p * (1 - p);
        }
    }
    return contig->num_sites / stride;
}

static bool is_clearly_single(spoor_heterozygosity sums)
{
    return sums.expected >= ENOUGH_EXPECTED && sums.seen < NEXT_TO_NONE * sums.expected;
}

size_t spoor_find_single_alleles(const spoor_heterozygosity *sums, size_t count, bool *single_out)
{
    spoor_heterozygosity all = {0};
    bool has_singles = false;
    for (size_t sample = 0; sample < count; sample++) {
        all.seen += sums[sample].seen;
        all.expected += sums[sample].expected;
        has_singles |= is_clearly_single(sums[sample]);
    }
    const bool mostly = all.seen < FEW_IN_ALL * (all.expected - ENOUGH_EXPECTED / 2.0);
    size_t found = 0;
    for (size_t sample = 0; sample < count; sample++) {
        const spoor_heterozygosity own = sums[sample];
        /* Where a sample's own calls are too few to tell, it is taken to be like the others. */
        single_out[sample] =
            own.expected > 0 &&
            (is_clearly_single(own) || (mostly && own.seen <= FEW_IN_ALL * own.expected) ||
             (has_singles && own.seen == 0));
        found += single_out[sample];
    }
    return found;
}
