#include "model/contig.h"

spoor_genotype_count SPOOR_DEFINE_KERNEL(spoor_count_genotypes)(const spoor_panel *panel,
                                                                const uint64_t *derived,
                                                                const uint64_t *missing)
{
    spoor_genotype_count count = {{0}};
    if (panel->ploidy != 2) {
        for (uint32_t individual = 0; individual < panel->num_individuals; individual++) {
            const uint32_t slot = panel->first_haplotype[individual];
            if (panel->first_haplotype[individual + 1] == slot + 2 &&
                !(missing && (spoor_bit(missing, slot) || spoor_bit(missing, slot + 1)))) {
                count.with_dosage[spoor_bit(derived, slot) + spoor_bit(derived, slot + 1)]++;
            }
        }
        return count;
    }
    const uint64_t first_of_pair = 0x5555555555555555U;
    uint32_t uncalled = 0;
    for (size_t word = 0; word < panel->words_per_site; word++) {
        const uint64_t absent = missing ? (missing[word] | missing[word] >> 1) & first_of_pair : 0;
        const uint64_t called = first_of_pair & ~absent;
        const uint64_t bits = derived[word];
        uncalled += (uint32_t) __builtin_popcountll(absent);
        count.with_dosage[1] += (uint32_t) __builtin_popcountll((bits ^ bits >> 1) & called);
        count.with_dosage[2] += (uint32_t) __builtin_popcountll(bits & bits >> 1 & called);
    }
    count.with_dosage[0] =
        panel->num_individuals - uncalled - count.with_dosage[1] - count.with_dosage[2];
    return count;
}
