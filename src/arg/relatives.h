/* Choosing the few lineages that a haplotype may join in one block. The forward pass knows who
 * matched it to the left, so the search is for those who match it to the right. */
#pragma once

#include "arg/partial_arg.h"

/* One bit each in a 32-bit lane. */
#define SPOOR_MOST_CANDIDATES 32

/* With at most this many threaded, all are compared. */
#define SPOOR_FEW_HAPLOTYPES 64

typedef struct {
    uint32_t ranks[SPOOR_MOST_CANDIDATES];
    uint32_t count;
} spoor_candidates;

/* SPOOR_MOST_CANDIDATES if the rank is not among them. */
static inline size_t spoor_slot_of(const spoor_candidates *candidates, uint32_t rank)
{
    uint32_t found = 0;
    for (uint32_t slot = 0; slot < SPOOR_MOST_CANDIDATES; slot++) {
        found |= (uint32_t) ((candidates->ranks[slot] == rank) & (slot < candidates->count))
                 << slot;
    }
    return found == 0 ? SPOOR_MOST_CANDIDATES : (size_t) __builtin_ctz(found);
}

typedef struct {
    int32_t before, after;
} spoor_neighbours;

typedef struct {
    /* By block, then rank: a list of the haplotypes entered so far, sorted by their alleles from
     * that block rightwards, as in the positional Burrows-Wheeler transform. NULL while the
     * sample is small enough to compare with everyone. */
    spoor_neighbours *neighbours;
    uint64_t *shared; /* By block: columns that are not singletons, which tell nothing of kin. */
    uint32_t num_entered;

    /* By rank: the number of the last choice that pooled it, and that took it. */
    uint32_t *pooled, *taken;
    uint32_t num_choices;
} spoor_relatives;

/* Everything goes in `arena`, whose `failed` tells of failure. */
spoor_relatives spoor_relatives_index(const spoor_strip *strip, spoor_arena *arena);

/* Enter the first `count` ranks. Any other leads into the list through lower ranks. */
void spoor_relatives_enter(spoor_relatives *relatives, const spoor_strip *strip, uint32_t count);

/* Choose for a haplotype among the threaded lineages, which have been entered. `last` are those of
 * the block before, and `kept` has a bit for each of them that must stay. */
SPOOR_DECLARE_KERNEL(void, spoor_relatives_choose, spoor_relatives *relatives,
                     const spoor_partial_arg *partial_arg, uint32_t query, size_t block,
                     const spoor_candidates *last, uint32_t kept, spoor_candidates *chosen_out);
