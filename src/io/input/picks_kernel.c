#include "io/input/picks.h"

#include "base/vector.h"

uint32_t SPOOR_DEFINE_KERNEL(spoor_picks_gather)(const spoor_picks *picks, const uint64_t *row,
                                                 uint64_t *out)
{
    uint32_t total = 0;
    uint64_t pending = 0;
    uint32_t num_pending = 0;
    const spoor_pick *end = picks->words + picks->num_words;
    for (const spoor_pick *pick = picks->words; pick < end; pick++) {
        const uint64_t word = row[pick->word];
        const uint64_t bits = pick->count == 64 ? word : spoor_extract_bits(word, pick->mask);
        total += (uint32_t) __builtin_popcountll(bits);
        pending |= bits << num_pending;
        num_pending += pick->count;
        if (num_pending >= 64) {
            *out++ = pending;
            num_pending -= 64;
            pending = num_pending == 0 ? 0 : bits >> (pick->count - num_pending);
        }
    }
    if (num_pending > 0) {
        *out = pending;
    }
    return total;
}

uint32_t SPOOR_DEFINE_KERNEL(spoor_picks_count)(const spoor_picks *picks, const uint64_t *row)
{
    uint32_t total = 0;
    for (size_t index = 0; index < picks->num_words; index++) {
        const spoor_pick *pick = &picks->words[index];
        total += (uint32_t) __builtin_popcountll(row[pick->word] & pick->mask);
    }
    return total;
}
