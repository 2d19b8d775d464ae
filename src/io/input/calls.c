#include "io/input/calls.h"

#include "base/memory.h"

bool spoor_calls_grow(spoor_calls *calls)
{
    if (!SPOOR_RESIZE(calls->words, SPOOR_NUM_PLANES * calls->num_words)) {
        return false;
    }
    calls->plane_capacity = calls->num_words;
    return true;
}

void spoor_calls_fill(spoor_calls *calls, unsigned plane)
{
    uint64_t *words = spoor_calls_use(calls, plane);
    memset(words, 0xff, calls->num_words * sizeof(uint64_t));
    words[calls->num_words - 1] = spoor_last_word_mask((size_t) calls->num_samples * calls->stride);
}

void spoor_calls_set(spoor_calls *calls, size_t sample, const uint8_t *kinds, uint32_t ploidy,
                     bool unphased)
{
    const size_t first = sample * calls->stride;
    for (uint32_t slot = 0; slot < calls->stride; slot++) {
        for (unsigned planes = calls->used; planes != 0; planes &= planes - 1) {
            spoor_clear_bit(spoor_calls_words(calls, __builtin_ctz(planes)), first + slot);
        }
        const unsigned kind = slot < ploidy ? kinds[slot] : SPOOR_CALL_MISSING;
        if (kind != SPOOR_CALL_REF) {
            spoor_set_bit(spoor_calls_use(calls, kind), first + slot);
        }
    }
    if (unphased) {
        spoor_set_bit(spoor_calls_use(calls, SPOOR_PLANE_UNPHASED), first);
    }
}

void spoor_calls_reassign(spoor_calls *calls, unsigned kind)
{
    if (!spoor_calls_have(calls, SPOOR_CALL_ALT)) {
        return;
    }
    const uint64_t *from = spoor_calls_words(calls, SPOOR_CALL_ALT);
    uint64_t *to = spoor_calls_use(calls, kind);
    for (size_t word = 0; word < calls->num_words; word++) {
        to[word] |= from[word];
    }
    calls->used &= ~(1U << SPOOR_CALL_ALT);
}

void spoor_calls_find_reference(spoor_calls *calls)
{
    uint64_t *reference = spoor_calls_words(calls, SPOOR_CALL_REF);
    const unsigned others = calls->used & ((1U << SPOOR_NUM_CALL_KINDS) - 2);
    for (size_t word = 0; word < calls->num_words; word++) {
        uint64_t taken = 0;
        for (unsigned planes = others; planes != 0; planes &= planes - 1) {
            taken |= spoor_calls_words(calls, __builtin_ctz(planes))[word];
        }
        reference[word] = ~taken;
    }
    reference[calls->num_words - 1] &=
        spoor_last_word_mask((size_t) calls->num_samples * calls->stride);
    calls->used |= 1U << SPOOR_CALL_REF;
}
