/* Order statistics of a set of haplotypes, without sorting. For *_kernel.c files. */
#pragma once

#include "base/bit_lanes.h"
#include "base/vector_math.h"
#include "infer/finemap/features.h"

/* That of which a set has fewer copies, or else the derived. By address, to spare a branch that
 * could not be predicted. */
static inline const spoor_haplotype_set *spoor_rarer_allele(const spoor_allele_sets *split,
                                                            uint32_t derived, uint32_t ancestral)
{
    const size_t offset = (derived <= ancestral) * offsetof(spoor_allele_sets, derived);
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
