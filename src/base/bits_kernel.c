#include "base/bits.h"

#include "base/numeric.h"
#include "base/vector.h"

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
enum {
    TILE_LANES = SPOOR_LANES(uint64_t),
    TILE_VECTORS = 64 / TILE_LANES,
    TILES_IN_A_LINE = 8 /* Of the cache. */
};

/* Each lane's partner, `width` lanes away. */
static inline spoor_words swap_lanes(spoor_words lanes, int width)
{
#if SPOOR_VECTOR_BYTES == 64
    return width == 4   ? __builtin_shufflevector(lanes, lanes, 4, 5, 6, 7, 0, 1, 2, 3)
           : width == 2 ? __builtin_shufflevector(lanes, lanes, 2, 3, 0, 1, 6, 7, 4, 5)
                        : __builtin_shufflevector(lanes, lanes, 1, 0, 3, 2, 5, 4, 7, 6);
#elif SPOOR_VECTOR_BYTES == 32
    return width == 2 ? __builtin_shufflevector(lanes, lanes, 2, 3, 0, 1)
                      : __builtin_shufflevector(lanes, lanes, 1, 0, 3, 2);
#else
    (void) width;
    return __builtin_shufflevector(lanes, lanes, 1, 0);
#endif
}

/* Swap blocks of half the width each time: between vectors, and then within them. */
static inline void transpose_tile(uint64_t rows[64])
{
    spoor_words *tile = (spoor_words *) rows;
    uint64_t mask = UINT32_MAX;
#pragma GCC unroll 6
    for (int width = 32; width > 0; width /= 2) {
        spoor_words of_first = {0};
        for (int lane = 0; lane < TILE_LANES; lane++) {
            of_first[lane] = lane & width ? 0 : mask;
        }
        const int apart = width / TILE_LANES;
#pragma GCC unroll 32
        for (int at = 0; at < TILE_VECTORS; at++) {
            if (apart == 0) {
                const spoor_words differ =
                    ((tile[at] >> width) ^ swap_lanes(tile[at], width)) & of_first;
                tile[at] ^= differ << width ^ swap_lanes(differ, width);
            } else if ((at & apart) == 0) {
                const spoor_words differ = ((tile[at] >> width) ^ tile[at + apart]) & mask;
                tile[at] ^= differ << width;
                tile[at + apart] ^= differ;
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
    _Alignas(SPOOR_WIDEST_VECTOR) uint64_t tiles[TILES_IN_A_LINE][64];
    for (size_t first = 0; first < row_words; first += TILES_IN_A_LINE) {
        const size_t count = SPOOR_MIN(row_words - first, TILES_IN_A_LINE);
        for (size_t down = 0; down < column_words; down++) {
            const size_t height = SPOOR_MIN(num_rows - 64 * down, 64);
            for (size_t tile = 0; tile < count; tile++) {
                const uint64_t *word = rows + 64 * down * row_words + first + tile;
                for (size_t row = 0; row < height; row++) {
                    tiles[tile][row] = word[row * row_words];
                }
                for (size_t row = height; row < 64; row++) {
                    tiles[tile][row] = 0;
                }
            }
            for (size_t tile = 0; tile < count; tile++) {
                transpose_tile(tiles[tile]);
            }
            const size_t width = SPOOR_MIN(num_columns - 64 * first, 64 * count);
            uint64_t *out = columns_out + 64 * first * column_words + down;
            for (size_t column = 0; column < width; column++) {
                out[column * column_words] = tiles[column / 64][column % 64];
            }
        }
    }
}
