#include "io/input/calls.h"

#include "base/numeric.h"
#include "io/input/lanes.h"

#define CALLED_KINDS (((1U << SPOOR_NUM_CALL_KINDS) - 1) & ~(1U << SPOOR_CALL_MISSING))

/* For samples 64 * word onwards: whether any of a sample's slots is set in a plane. */
static inline uint64_t any_slot(const spoor_calls *calls, unsigned plane, size_t word)
{
    const uint64_t *bits = spoor_calls_words(calls, plane);
    if (calls->stride == 2) {
        const uint64_t low = bits[2 * word];
        const uint64_t high = 2 * word + 1 < calls->num_words ? bits[2 * word + 1] : 0;
        return spoor_even_bits(low | low >> 1) | spoor_even_bits(high | high >> 1) << 32;
    }
    uint64_t samples = 0;
    const size_t end = SPOOR_MIN(calls->stride * (word + 1), calls->num_words);
    for (size_t index = calls->stride * word; index < end; index++) {
        for (uint64_t slots = bits[index]; slots != 0; slots &= slots - 1) {
            samples |= (uint64_t) 1 << (64 * index + __builtin_ctzll(slots)) / calls->stride % 64;
        }
    }
    return samples;
}

static inline uint64_t heterozygotes(const spoor_calls *calls, size_t word, uint64_t *called_out)
{
    uint64_t mixed = 0;
    *called_out = 0;
    for (unsigned planes = calls->used & CALLED_KINDS; planes != 0; planes &= planes - 1) {
        const uint64_t carriers = any_slot(calls, __builtin_ctz(planes), word);
        mixed |= *called_out & carriers;
        *called_out |= carriers;
    }
    return mixed;
}

void SPOOR_DEFINE_KERNEL(spoor_calls_find_heterozygotes)(spoor_calls *calls, bool phased)
{
    spoor_calls_find_reference(calls);
    spoor_calls_use(calls, SPOOR_PLANE_UNPHASED);
    uint64_t *out = spoor_calls_words(calls, SPOOR_PLANE_HETEROZYGOUS);
    for (size_t word = 0; word < spoor_words_for(calls->num_samples); word++) {
        uint64_t called = 0;
        const uint64_t unphased = any_slot(calls, SPOOR_PLANE_UNPHASED, word);
        out[word] = heterozygotes(calls, word, &called) & (phased ? ~unphased : unphased);
    }
}

void SPOOR_DEFINE_KERNEL(spoor_calls_collapse)(spoor_calls *calls)
{
    spoor_calls_find_reference(calls);
    const size_t num_words = spoor_words_for(calls->num_samples);
    uint64_t *missing = spoor_calls_words(calls, SPOOR_CALL_MISSING);
    uint64_t any_missing = 0;
    for (size_t word = 0; word < num_words; word++) {
        uint64_t called = 0;
        const uint64_t mixed = heterozygotes(calls, word, &called);
        for (unsigned planes = calls->used & CALLED_KINDS; planes != 0; planes &= planes - 1) {
            const unsigned plane = __builtin_ctz(planes);
            spoor_calls_words(calls, plane)[word] = any_slot(calls, plane, word) & ~mixed;
        }
        missing[word] =
            (~called | mixed) &
            (word + 1 < num_words ? UINT64_MAX : spoor_last_word_mask(calls->num_samples));
        any_missing |= missing[word];
    }
    calls->used = (calls->used & CALLED_KINDS) | (any_missing != 0) << SPOOR_CALL_MISSING;
    calls->stride = 1;
    calls->num_words = num_words;
}
