/* Counts and order statistics of a set of haplotypes, without sorting. For *_kernel.c files. */
#pragma once

#include "base/bit_lanes.h"
#include "base/vector_math.h"
#include "infer/finemap/features.h"

/* A set as one value. It is never passed, as its place among the arguments would depend on the
 * instruction set. */
typedef uint64_t spoor_set_vector
    __attribute__((vector_size(sizeof(spoor_haplotype_set)), aligned(8), may_alias));
#define SPOOR_AS_VECTOR(set) (*(spoor_set_vector *) (set).words)

static inline bool spoor_set_has_any(const spoor_set_vector *set)
{
#if defined(__AVX2__)
    return !_mm256_testz_si256((__m256i) *set, (__m256i) *set);
#else
    return ((*set)[0] | (*set)[1] | (*set)[2] | (*set)[3]) != 0;
#endif
}

typedef struct {
    uint32_t ancestral, derived;
} spoor_allele_copies;

static inline spoor_allele_copies spoor_copies_among(const spoor_allele_sets *split,
                                                     const spoor_haplotype_set *set)
{
#if defined(__AVX512VPOPCNTDQ__)
    const __m512i twice = _mm512_broadcast_i64x4((__m256i) SPOOR_AS_VECTOR(*set));
    const __m512i by_word = _mm512_popcnt_epi64(_mm512_loadu_si512(split) & twice);
    const __m128i sums = _mm_sad_epu8(_mm512_cvtepi64_epi16(by_word), _mm_setzero_si128());
    return (spoor_allele_copies){(uint32_t) sums[0], (uint32_t) sums[1]};
#else
    return (spoor_allele_copies){spoor_set_count_shared(&split->ancestral, set),
                                 spoor_set_count_shared(&split->derived, set)};
#endif
}

/* That with fewer copies, or else the derived. By address, to spare a branch that could not be
 * predicted. */
static inline const spoor_haplotype_set *spoor_rarer_allele(const spoor_allele_sets *split,
                                                            spoor_allele_copies copies)
{
    const size_t offset =
        (copies.derived <= copies.ancestral) * offsetof(spoor_allele_sets, derived);
    return (const spoor_haplotype_set *) ((const char *) split + offset);
}

static inline uint32_t spoor_count_at_most(const spoor_haplotype_bytes *values,
                                           const spoor_haplotype_set *set, int bound)
{
    uint32_t count = 0;
    for (size_t first = 0; bound >= 0 && first < SPOOR_SET_SIZE; first += SPOOR_VECTOR_BYTES) {
        const spoor_octets some = *(const spoor_octets *) (values->of + first);
        const uint64_t low = spoor_byte_mask(some <= (uint8_t) SPOOR_MIN(bound, UINT8_MAX));
        count += (uint32_t) __builtin_popcountll(low & set->words[first / 64] >> first % 64);
    }
    return count;
}

/* The value that has `rank` lower ones, held to the set's `size`; 0 if the set is empty. */
static inline int spoor_value_of_rank(const spoor_haplotype_bytes *values,
                                      const spoor_haplotype_set *set, uint32_t size, int rank)
{
    const uint32_t lower = (uint32_t) SPOOR_MAX(SPOOR_MIN(rank, (int) size - 1), 0);
    int value = 0;
    for (int step = size > 0 ? 128 : 0; step > 0; step /= 2) {
        value += spoor_count_at_most(values, set, value + step - 1) <= lower ? step : 0;
    }
    return value;
}

/* Replace positive values by their logarithms. */
static inline void spoor_take_logarithms(float *values, size_t count)
{
    size_t index = 0;
    for (; index + SPOOR_LANES(float) <= count; index += SPOOR_LANES(float)) {
        spoor_floats *some = (spoor_floats *) (values + index);
        *some = spoor_log2_floats(*some);
    }
    for (; index < count; index++) {
        values[index] = log2f(values[index]);
    }
}
