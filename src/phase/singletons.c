#include "phase/copying.h"

/* A match is followed no farther, which bounds the time in a long run of identity. */
enum {
    MOST_STEPS = 2000
};

/* In Morgans: the longest match of a haplotype on one side of a step. */
static double longest_match(const spoor_phase_scratch *scratch, size_t from, int direction,
                            int copy)
{
    uint64_t matching = UINT64_MAX;
    double length = 0;
    size_t index = from + (size_t) direction;
    for (int taken = 0; matching != 0 && index < scratch->num_steps && taken < MOST_STEPS;
         taken++) {
        const spoor_phase_step *step = &scratch->steps[index];
        length += step[direction < 0].morgans;
        matching &= ~step->differing[step->is_heterozygous ? step->allele ^ copy : 0];
        index += (size_t) direction;
    }
    return length;
}

void spoor_place_singletons(const spoor_diploids *diploids, uint32_t individual,
                            const spoor_phase_scratch *scratch, uint64_t *alleles)
{
    for (size_t index = 0; index < scratch->num_steps; index++) {
        const spoor_phase_step *step = &scratch->steps[index];
        if (!step->is_singleton || step->set != SPOOR_NO_SET) {
            continue;
        }
        double lengths[2];
        for (int copy = 0; copy < 2; copy++) {
            lengths[copy] =
                longest_match(scratch, index, -1, copy) + longest_match(scratch, index, 1, copy);
        }
        /* Any other individual shows which allele is the common one. */
        const uint32_t other = (individual + 1) % (uint32_t) diploids->num_individuals;
        const uint64_t common =
            *spoor_pair_of_words(diploids, diploids->alleles, other, step->column);
        const bool first_has_rare = step->allele != (common >> step->column % 64 & 1);
        if (first_has_rare != (lengths[0] < lengths[1])) {
            spoor_swap_alleles(spoor_pair_of_words(diploids, alleles, individual, step->column),
                               step->column);
        }
    }
}
