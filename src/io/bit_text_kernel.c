#include "io/bit_text.h"

#include "base/vector.h"

/* All ones in the first byte of each `size` whose bit is set, for the bits from `first`. */
static inline __attribute__((always_inline)) spoor_bytes spread(const uint64_t *row, size_t first,
                                                                size_t size)
{
    const uint64_t bits = row[first / 64] >> first % 64;
#if defined(__AVX512BW__)
    return (spoor_bytes) _mm512_movm_epi8(size == 1 ? bits : _pdep_u64(bits, 0x5555555555555555U));
#else
    const uint64_t places = size == 1 ? 0x8040201008040201U : 0x0008000400020001U;
    spoor_words copies;
    for (size_t lane = 0; lane < SPOOR_LANES(uint64_t); lane++) {
        copies[lane] = (bits >> lane * 8 / size & 0xff) * 0x0101010101010101U;
    }
    return (spoor_bytes) (copies & places) != 0;
#endif
}

void SPOOR_DEFINE_KERNEL(spoor_spell_bits)(const uint64_t *row, size_t num_bits, char *out)
{
    for (size_t bit = 0; bit < num_bits; bit += SPOOR_VECTOR_BYTES) {
        *(spoor_bytes *) (out + bit) = '0' - spread(row, bit, 1);
    }
}

static inline __attribute__((always_inline)) void
stamp(const uint64_t *row, size_t num_bits, const char *blank, size_t size, int8_t one, char *out)
{
    for (size_t bit = 0; bit < num_bits; bit += SPOOR_VECTOR_BYTES / size) {
        *(spoor_bytes *) (out + bit * size) =
            *(const spoor_bytes *) (blank + bit * size) + (spread(row, bit, size) & one);
    }
}

void SPOOR_DEFINE_KERNEL(spoor_stamp_bits)(const uint64_t *row, size_t num_bits, const char *blank,
                                           size_t size, int8_t one, char *out)
{
    if (size == 1) {
        stamp(row, num_bits, blank, 1, one, out);
    } else {
        stamp(row, num_bits, blank, 2, one, out);
    }
}
