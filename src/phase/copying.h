/* Phasing one individual, given the others. Each of its haplotypes copies the templates, as in the
 * model of Li and Stephens (2003). At each heterozygote in turn it chooses which haplotype has the
 * allele, and which of the two goes on with which of the former ones. */
#pragma once

#include "base/random.h"
#include "phase/steps.h"

enum {
    SPOOR_STEPS_AT_ONCE = 768,
    SPOOR_BACKWARD_BYTES = SPOOR_STEPS_AT_ONCE * 2 * SPOOR_NUM_TEMPLATES * sizeof(float)
};

typedef struct {
    float jump_rate;      /* Per Morgan, from one template to any. */
    float mismatch;       /* The chance that a copy differs. */
    spoor_random *random; /* NULL to take the likeliest choices. */
} spoor_copying;

/* Change the individual's words in `alleles`, which starts as a copy of those of `diploids`, and
 * the steps' alleles. Returns the jumps that its first haplotype is expected to make. */
SPOOR_DECLARE_KERNEL(double, spoor_phase_individual, const spoor_diploids *diploids,
                     const spoor_copying *copying, uint32_t individual,
                     spoor_phase_scratch *scratch, uint64_t *alleles);

/* Then give each singleton that has no link to the haplotype whose matches are shorter, as its
 * branch of the genealogy is longer. */
void spoor_place_singletons(const spoor_diploids *diploids, uint32_t individual,
                            const spoor_phase_scratch *scratch, uint64_t *alleles);
