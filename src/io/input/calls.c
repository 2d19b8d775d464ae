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

static void insert_plane(const spoor_calls *part, const uint64_t *from, uint32_t stride,
                         size_t first_slot, uint64_t *to)
{
    const size_t num_slots = (size_t) part->num_samples * part->stride;
    const unsigned shift = first_slot % 64;
    for (size_t word = 0; word < part->num_words; word++) {
        uint64_t bits = from[word];
        bits &= word + 1 < part->num_words ? UINT64_MAX : spoor_last_word_mask(num_slots);
        if (stride == part->stride) {
            to[first_slot / 64 + word] |= bits << shift;
            if (shift > 0 && bits >> (64 - shift) != 0) {
                to[first_slot / 64 + word + 1] |= bits >> (64 - shift);
            }
            continue;
        }
        for (; bits != 0; bits &= bits - 1) {
            const size_t slot = 64 * word + (size_t) __builtin_ctzll(bits);
            spoor_set_bit(to, first_slot + slot / part->stride * stride + slot % part->stride);
        }
    }
}

void spoor_calls_insert(spoor_calls *calls, size_t first_sample, spoor_calls *part,
                        const uint8_t *kinds)
{
    const uint32_t stride = calls->stride;
    if (kinds[SPOOR_CALL_REF] != SPOOR_CALL_REF) {
        spoor_calls_find_reference(part);
    }
    for (unsigned plane = 0; plane <= SPOOR_PLANE_UNPHASED; plane++) {
        const unsigned target = plane < SPOOR_CALL_MISSING ? kinds[plane] : plane;
        if (target != SPOOR_CALL_REF && spoor_calls_have(part, plane)) {
            insert_plane(part, spoor_calls_words(part, plane), stride, first_sample * stride,
                         spoor_calls_use(calls, target));
        }
    }
    for (uint32_t copy = part->stride; copy < stride; copy++) {
        uint64_t *missing = spoor_calls_use(calls, SPOOR_CALL_MISSING);
        for (size_t sample = first_sample; sample < first_sample + part->num_samples; sample++) {
            spoor_set_bit(missing, sample * stride + copy);
        }
    }
}
