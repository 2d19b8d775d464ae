/* Rows of bits in 64-bit words, lowest bit first. Bits past a row's end are zero. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/kernel.h"

static inline size_t spoor_words_for(size_t num_bits)
{
    return (num_bits + 63) / 64;
}

/* The bits of a row's last word that are in use. */
static inline uint64_t spoor_last_word_mask(size_t num_bits)
{
    return num_bits % 64 == 0 ? UINT64_MAX : ((uint64_t) 1 << num_bits % 64) - 1;
}

static inline bool spoor_bit(const uint64_t *row, size_t index)
{
    return row[index / 64] >> index % 64 & 1;
}

static inline void spoor_set_bit(uint64_t *row, size_t index)
{
    row[index / 64] |= (uint64_t) 1 << index % 64;
}

static inline void spoor_clear_bit(uint64_t *row, size_t index)
{
    row[index / 64] &= ~((uint64_t) 1 << index % 64);
}

/* The number of set bits in a row, and in both of two rows. */
SPOOR_DECLARE_KERNEL(uint32_t, spoor_count_bits, const uint64_t *row, size_t num_words);
SPOOR_DECLARE_KERNEL(uint32_t, spoor_count_shared_bits, const uint64_t *first,
                     const uint64_t *second, size_t num_words);

/* Turn `num_rows` rows of `num_columns` bits into `num_columns` rows of `num_rows` bits. */
SPOOR_DECLARE_KERNEL(void, spoor_transpose_bits, const uint64_t *rows, size_t num_rows,
                     size_t num_columns, uint64_t *columns_out);
