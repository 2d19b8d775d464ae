#include "io/input/picks.h"

#include "base/memory.h"

bool spoor_picks_add(spoor_picks *picks, size_t first, size_t count)
{
    for (size_t slot = first; slot < first + count; slot++) {
        if (picks->num_words == 0 || picks->words[picks->num_words - 1].word != slot / 64) {
            if (!SPOOR_RESERVE(picks->words, picks->capacity, picks->num_words + 1)) {
                return false;
            }
            picks->words[picks->num_words++] = (spoor_pick){.word = (uint32_t) (slot / 64)};
        }
        spoor_pick *pick = &picks->words[picks->num_words - 1];
        pick->mask |= (uint64_t) 1 << slot % 64;
        pick->count++;
        picks->num_slots++;
    }
    return true;
}
