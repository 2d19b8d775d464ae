/* A first phase, from one sweep of the positional Burrows-Wheeler transform: each heterozygote
 * takes the vote of its haplotypes' neighbours. */
#pragma once

#include "phase/diploids.h"

/* Only the `shared` columns vote, and a set follows its first of those. False if memory ran out. */
bool spoor_phase_guess(const spoor_diploids *diploids, const uint64_t *shared);
