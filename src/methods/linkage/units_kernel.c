#include <string.h>

#include "base/random.h"
#include "base/vector.h"
#include "methods/linkage/units.h"

/* The even bits of the two words of a row of haplotypes that start at `word`, after a shift. */
static inline uint64_t one_of_each_pair(const uint64_t *row, size_t word, size_t num_words,
                                        int shift)
{
    const uint64_t even = 0x5555555555555555U;
    const uint64_t upper = word + 1 < num_words ? row[word + 1] : 0;
    return spoor_extract_bits(row[word] >> shift, even) | spoor_extract_bits(upper >> shift, even)
                                                              << 32;
}

static inline void read_diploids(const spoor_units *units, const uint64_t *derived,
                                 const uint64_t *missing, uint64_t *rows)
{
    const size_t source_words = units->panel->words_per_site;
    const size_t words = units->words;
    for (size_t word = 0; word < words; word++) {
        const uint64_t first = one_of_each_pair(derived, 2 * word, source_words, 0);
        const uint64_t second = one_of_each_pair(derived, 2 * word, source_words, 1);
        const uint64_t called = missing == NULL
                                    ? UINT64_MAX
                                    : ~(one_of_each_pair(missing, 2 * word, source_words, 0) |
                                        one_of_each_pair(missing, 2 * word, source_words, 1));
        rows[word] = (first | second) & called;
        rows[words + word] = first & second;
        rows[2 * words + word] = called;
    }
}

static void read_any_ploidy(const spoor_units *units, const uint64_t *derived,
                            const uint64_t *missing, uint64_t *rows)
{
    const uint32_t *first = units->panel->first_haplotype;
    memset(rows, 0, spoor_units_site_words(units) * sizeof(*rows));
    for (uint32_t unit = 0; unit < units->count; unit++) {
        const uint32_t ploidy = first[unit + 1] - first[unit];
        uint32_t copies = 0;
        bool called = ploidy > 0;
        for (uint32_t slot = first[unit]; slot < first[unit + 1]; slot++) {
            copies += spoor_bit(derived, slot);
            called &= missing == NULL || !spoor_bit(missing, slot);
        }
        if (!called) {
            continue;
        }
        const uint32_t dosage = (copies * units->num_layers + ploidy / 2) / ploidy;
        for (uint32_t layer = 0; layer < dosage; layer++) {
            spoor_set_bit(rows + layer * units->words, unit);
        }
        spoor_set_bit(rows + units->num_layers * units->words, unit);
    }
}

void SPOOR_DEFINE_KERNEL(spoor_units_read)(const spoor_units *units, size_t site,
                                           uint64_t *rows_out)
{
    const uint64_t *derived = spoor_derived_row(units->panel, site);
    const uint64_t *missing = spoor_missing_row(units->panel, site);
    const size_t words = units->words;
    if (units->num_layers == 1) {
        for (size_t word = 0; word < words; word++) {
            rows_out[word] = derived[word];
            rows_out[words + word] = missing == NULL ? UINT64_MAX : ~missing[word];
        }
    } else if (units->panel->ploidy == 2) {
        read_diploids(units, derived, missing, rows_out);
    } else {
        read_any_ploidy(units, derived, missing, rows_out);
    }
    rows_out[spoor_units_site_words(units) - 1] &= spoor_last_word_mask(units->count);
}

void SPOOR_DEFINE_KERNEL(spoor_units_digest)(const spoor_units *units, const size_t *sites,
                                             size_t count, uint64_t *rows, uint64_t *digests_out)
{
    const size_t words = units->words;
    const uint64_t *called = rows + units->num_layers * words;
    for (size_t index = 0; index < count; index++) {
        SPOOR_KERNEL(spoor_units_read)(units, sites[index], rows);
        uint64_t as_read = 0;
        uint64_t as_swapped = 0;
        uint64_t salt = 0;
        for (uint32_t layer = 0; layer < units->num_layers; layer++) {
            const uint64_t *mirror = rows + (units->num_layers - 1 - layer) * words;
            for (size_t word = 0; word < words; word++) {
                salt += 0x9e3779b97f4a7c15U;
                as_read += spoor_mix(rows[layer * words + word] + salt);
                as_swapped += spoor_mix((called[word] & ~mirror[word]) + salt);
            }
        }
        digests_out[index] = spoor_mix(as_read) + spoor_mix(as_swapped);
    }
}

/* A word that is not whole may lie at the end of the signatures. */
static inline void add_weight(uint64_t marked, bool is_whole, uint64_t weight, uint64_t *signatures)
{
    if (!is_whole || marked == 0) {
        for (; marked != 0; marked &= marked - 1) {
            signatures[__builtin_ctzll(marked)] += weight;
        }
        return;
    }
    spoor_words bits = {0};
    for (unsigned lane = 0; lane < SPOOR_LANES(uint64_t); lane++) {
        bits[lane] = (uint64_t) 1 << lane;
    }
#pragma GCC unroll 16
    for (size_t unit = 0; unit < 64; unit += SPOOR_LANES(uint64_t)) {
        *(spoor_words *) (signatures + unit) +=
            (spoor_words) ((bits << unit & marked) != 0) & weight;
    }
}

/* Each minor copy adds a hash of the site, and a missing call another. Where neither allele is the
 * minor, the hash is made so small that it only breaks ties. */
void SPOOR_DEFINE_KERNEL(spoor_units_sign)(const spoor_units *units, size_t site, size_t serial,
                                           uint64_t *rows, uint64_t *signatures)
{
    SPOOR_KERNEL(spoor_units_read)(units, site, rows);
    const spoor_count count = units->panel->counts[site];
    const uint32_t ancestral = count.called - count.derived;
    const uint64_t flip = count.derived > ancestral ? UINT64_MAX : 0;
    const uint64_t of_copy = spoor_mix(2 * serial + 1) >> (count.derived == ancestral ? 32 : 0);
    const uint64_t of_gap = spoor_mix(2 * serial + 2);
    const uint64_t *called = rows + units->num_layers * units->words;
    for (size_t word = 0; word < units->words; word++, signatures += 64) {
        const bool is_whole = word < units->count / 64;
        for (size_t layer = 0; layer < units->num_layers; layer++) {
            add_weight((rows[layer * units->words + word] ^ flip) & called[word], is_whole, of_copy,
                       signatures);
        }
        const uint64_t present = is_whole ? UINT64_MAX : spoor_last_word_mask(units->count);
        add_weight(present & ~called[word], is_whole, of_gap, signatures);
    }
}
