/* A choice of slots from a row of bits, such as one population's. Start from {0}. */
#pragma once

#include "base/bits.h"

typedef struct {
    uint64_t mask;
    uint32_t word, count;
} spoor_pick;

typedef struct {
    spoor_pick *words; /* Only those that have a chosen slot. */
    size_t num_words, capacity;
    uint32_t num_slots;
} spoor_picks;

/* Choose slots first .. first + count - 1, beyond all so far. False if memory ran out. */
bool spoor_picks_add(spoor_picks *picks, size_t first, size_t count);

/* Pack the chosen bits of `row` into `out`, which may be `row`, and return how many are set. */
SPOOR_DECLARE_KERNEL(uint32_t, spoor_picks_gather, const spoor_picks *picks, const uint64_t *row,
                     uint64_t *out);

/* How many of the chosen bits are set. */
SPOOR_DECLARE_KERNEL(uint32_t, spoor_picks_count, const spoor_picks *picks, const uint64_t *row);
