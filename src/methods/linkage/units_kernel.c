#include <string.h>

#include "base/bit_lanes.h"
#include "base/memory.h"
#include "base/numeric.h"
#include "base/random.h"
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

/* The signatures of a word of units. */
typedef struct {
    spoor_words of[64 / SPOOR_LANES(uint64_t)];
} word_sums;

static inline void add_weight(uint64_t marked, uint64_t weight, word_sums *sums)
{
#pragma GCC unroll 32
    for (size_t part = 0; part < SPOOR_COUNT(sums->of); part++) {
        sums->of[part] =
            spoor_add_where(marked >> part * SPOOR_LANES(uint64_t), sums->of[part], weight);
    }
}

/* Each minor copy adds a hash of the site, and a missing call another. Where neither allele is the
 * minor, the hash is made so small that it only breaks ties. */
void SPOOR_DEFINE_KERNEL(spoor_units_sign)(const spoor_units *units, const size_t *sites,
                                           size_t count, size_t serial, uint64_t *rows,
                                           uint64_t *signatures)
{
    const size_t site_words = spoor_units_site_words(units);
    uint64_t flip[SPOOR_SIGNED_AT_ONCE], of_copy[SPOOR_SIGNED_AT_ONCE],
        of_gap[SPOOR_SIGNED_AT_ONCE];
    for (size_t index = 0; index < count; index++, serial++) {
        SPOOR_KERNEL(spoor_units_read)(units, sites[index], rows + index * site_words);
        const spoor_count own = units->panel->counts[sites[index]];
        const uint32_t ancestral = own.called - own.derived;
        flip[index] = own.derived > ancestral ? UINT64_MAX : 0;
        of_copy[index] = spoor_mix(2 * serial + 1) >> (own.derived == ancestral ? 32 : 0);
        of_gap[index] = spoor_mix(2 * serial + 2);
    }
    for (size_t word = 0; word < units->words; word++) {
        word_sums sums = {{{0}}};
        for (size_t index = 0; index < count; index++) {
            const uint64_t *layers = rows + index * site_words + word;
            const uint64_t called = layers[units->num_layers * units->words];
            for (size_t layer = 0; layer < units->num_layers; layer++) {
                add_weight((layers[layer * units->words] ^ flip[index]) & called, of_copy[index],
                           &sums);
            }
            add_weight(~called, of_gap[index], &sums);
        }
        uint64_t added[64];
        memcpy(added, &sums, sizeof(added));
        for (size_t unit = 0; unit < SPOOR_MIN(64, units->count - 64 * word); unit++) {
            signatures[64 * word + unit] += added[unit];
        }
    }
}
