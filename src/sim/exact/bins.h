/* The lineages of one state, by where they lie. Bin 1 is the whole sequence, and bins 2i and 2i + 1
 * are the halves of bin i. A lineage is in the smallest bin that holds it, and two may coalesce if
 * one's bin is within the other's.
 *
 * With one bin that is the exact coalescent. With more, lineages that overlap or touch still
 * coalesce at the full rate, so each tree is exact, as in SMC'. What is left out is joins of
 * distant lineages, which a crossover would soon undo and which cost the square of the length. */
#pragma once

#include "base/memory.h"
#include "base/numeric.h"
#include "base/random.h"

typedef struct {
    uint32_t *slots;
    size_t count, capacity;
    uint64_t within; /* Lineages in this bin and those within it. */
    uint64_t pairs;  /* Of them, that may coalesce. */
} spoor_lineage_bin;

/* There are 2^depth smallest bins, of 2^shift bases. */
typedef struct {
    unsigned depth, shift;
} spoor_bin_layout;

/* Of bases left .. right - 1 and the one before, so that lineages that touch are nested. */
static inline uint32_t spoor_bin_of(spoor_bin_layout layout, uint32_t left, uint32_t right)
{
    const uint64_t first = (uint64_t) (left - (left > 0)) >> layout.shift;
    const uint64_t last = (uint64_t) (right - 1) >> layout.shift;
    return (uint32_t) ((((uint64_t) 1 << layout.depth) + first) >>
                       (63 - __builtin_clzll(2 * (first ^ last) + 1)));
}

/* A lineage has just entered the bin or, with a `change` of -1, left it. */
static inline void spoor_bins_recount(spoor_lineage_bin *bins, uint32_t bin, int64_t change)
{
    uint64_t partners = bins[bin].within - (change < 0);
    for (;;) {
        bins[bin].within += (uint64_t) change;
        bins[bin].pairs += (uint64_t) change * partners;
        if ((bin /= 2) == 0) {
            return;
        }
        partners += bins[bin].count;
    }
}

/* The slot of the lineage of that rank among those within a bin. */
static inline uint32_t spoor_bins_find(const spoor_lineage_bin *bins, size_t bin, uint64_t rank)
{
    while (rank >= bins[bin].count) {
        rank -= bins[bin].count;
        const bool second = rank >= bins[2 * bin].within;
        rank -= second ? bins[2 * bin].within : 0;
        bin = 2 * bin + second;
    }
    return bins[bin].slots[rank];
}

/* The slots of a pair that may coalesce, of which there must be one. */
static inline void spoor_bins_draw_pair(const spoor_lineage_bin *bins, spoor_random *random,
                                        uint32_t pair_out[2])
{
    size_t bin = 1;
    if (bins[1].count < bins[1].within) {
        uint64_t rank = spoor_random_below(random, bins[1].pairs);
        for (;;) {
            const uint64_t count = bins[bin].count;
            const uint64_t below = bins[bin].within - count;
            if (rank < count * below) {
                pair_out[0] = bins[bin].slots[rank % count];
                pair_out[1] = spoor_bins_find(bins, bin, count + rank / count);
                return;
            }
            const uint64_t own = count * below + count * (count - 1) / 2;
            if (rank < own) {
                break;
            }
            const bool second = rank - own >= bins[2 * bin].pairs;
            rank -= own + (second ? bins[2 * bin].pairs : 0);
            bin = 2 * bin + second;
        }
    }
    const size_t first = spoor_random_below(random, bins[bin].count);
    const size_t second = spoor_random_below(random, bins[bin].count - 1);
    pair_out[0] = bins[bin].slots[first];
    pair_out[1] = bins[bin].slots[second + (second >= first)];
}
