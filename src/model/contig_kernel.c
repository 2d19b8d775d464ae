#include "model/contig.h"

spoor_genotype_count SPOOR_DEFINE_KERNEL(spoor_count_diploids)(uint32_t num_individuals,
                                                               const uint64_t *derived,
                                                               const uint64_t *missing)
{
    spoor_genotype_count count = {{0}};
    const uint64_t first_of_pair = 0x5555555555555555U;
    uint32_t uncalled = 0;
    for (size_t word = 0; word < spoor_words_for(2 * (size_t) num_individuals); word++) {
        const uint64_t absent = missing ? (missing[word] | missing[word] >> 1) & first_of_pair : 0;
        const uint64_t called = first_of_pair & ~absent;
        const uint64_t bits = derived[word];
        uncalled += (uint32_t) __builtin_popcountll(absent);
        count.with_dosage[1] += (uint32_t) __builtin_popcountll((bits ^ bits >> 1) & called);
        count.with_dosage[2] += (uint32_t) __builtin_popcountll(bits & bits >> 1 & called);
    }
    count.with_dosage[0] = num_individuals - uncalled - count.with_dosage[1] - count.with_dosage[2];
    return count;
}

spoor_genotype_count SPOOR_DEFINE_KERNEL(spoor_count_genotypes)(const spoor_panel *panel,
                                                                const uint64_t *derived,
                                                                const uint64_t *missing)
{
    if (panel->ploidy == 2) {
        return SPOOR_KERNEL(spoor_count_diploids)(panel->num_individuals, derived, missing);
    }
    spoor_genotype_count count = {{0}};
    for (uint32_t individual = 0; individual < panel->num_individuals; individual++) {
        const uint32_t slot = panel->first_haplotype[individual];
        if (panel->first_haplotype[individual + 1] == slot + 2 &&
            !(missing && (spoor_bit(missing, slot) || spoor_bit(missing, slot + 1)))) {
            count.with_dosage[spoor_bit(derived, slot) + spoor_bit(derived, slot + 1)]++;
        }
    }
    return count;
}
