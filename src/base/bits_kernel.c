#include "base/bits.h"

uint32_t SPOOR_DEFINE_KERNEL(spoor_count_bits)(const uint64_t *row, size_t num_words)
{
    return SPOOR_KERNEL(spoor_count_shared_bits)(row, row, num_words);
}

uint32_t SPOOR_DEFINE_KERNEL(spoor_count_shared_bits)(const uint64_t *first, const uint64_t *second,
                                                      size_t num_words)
{
    uint64_t count = 0;
    for (size_t word = 0; word < num_words; word++) {
        count += (uint64_t) __builtin_popcountll(first[word] & second[word]);
    }
    return (uint32_t) count;
}

/* Swap the off-diagonal quarters, then the quarters of each quarter, and so on. */
static void transpose_tile(uint64_t tile[64])
{
    uint64_t mask = UINT32_MAX;
#pragma GCC unroll 6
    for (int width = 32; width > 0; width /= 2) {
        for (int start = 0; start < 64; start += 2 * width) {
            for (int row = start; row < start + width; row++) {
                const uint64_t differ = ((tile[row] >> width) ^ tile[row + width]) & mask;
                tile[row] ^= differ << width;
                tile[row + width] ^= differ;
            }
        }
        mask ^= mask << width / 2;
    }
}

void SPOOR_DEFINE_KERNEL(spoor_transpose_bits)(const uint64_t *rows, size_t num_rows,
                                               size_t num_columns, uint64_t *columns_out)
{
    const size_t row_words = spoor_words_for(num_columns);
    const size_t column_words = spoor_words_for(num_rows);
    uint64_t tile[64];
    for (size_t down = 0; down < column_words; down++) {
        for (size_t across = 0; across < row_words; across++) {
            for (size_t i = 0, row = 64 * down; i < 64; i++, row++) {
                tile[i] = row < num_rows ? rows[row * row_words + across] : 0;
            }
            transpose_tile(tile);
            for (size_t i = 0, column = 64 * across; i < 64 && column < num_columns; i++) {
                columns_out[column++ * column_words + down] = tile[i];
            }
        }
    }
}
