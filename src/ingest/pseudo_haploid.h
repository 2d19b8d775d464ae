/* Telling pseudo-haploid calls from haplotypes. Neither has heterozygotes. But one random read of a
 * diploid takes each site from either of its chromosomes, which halves the correlation of any two:
 * so SNPs that are linked are never alike in every sample, as many are among true haplotypes. */
#pragma once

#include "model/contig.h"

/* Pairs of neighbouring common SNPs, over the contigs so far. Start from {0}. */
typedef struct {
    double pairs, linked, alike;
    double by_chance; /* The most that pseudo-haploid calls would be expected to make alike. */
} spoor_linkage_sums;

/* Judge a finished panel that has haplotypes and no unphased call. False if memory ran out. */
bool spoor_find_pseudo_haploids(const spoor_contig *contig, const spoor_panel *panel,
                                uint64_t num_heterozygotes, spoor_linkage_sums *sums,
                                bool *found_out);

/* What one contig shows holds for all of the input, as some are too short to show it. */
void spoor_take_as_pseudo_haploid(spoor_contig *contigs, size_t count);
