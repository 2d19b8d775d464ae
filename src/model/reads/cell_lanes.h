/* Individuals' likelihoods, a vector of them at a time. For *_kernel.c files. */
#pragma once

#include <string.h>

#include "base/vector_math.h"
#include "model/reads/cells.h"

typedef struct {
    spoor_floats of[2];
} spoor_cell_lanes;

/* The phred values of up to a vector of cells. Lanes past `count` have no reads. */
static inline spoor_cell_lanes spoor_load_phred(const spoor_likelihoods *cells, size_t count)
{
    typedef int16_t pairs __attribute__((vector_size(SPOOR_VECTOR_BYTES / 2)));
    pairs packed = {0};
    if (count >= SPOOR_LANES(float)) {
        memcpy(&packed, cells, sizeof(packed));
    } else {
#if defined(__AVX512BW__)
        packed = (pairs) _mm256_maskz_loadu_epi16((__mmask16) ((1U << count) - 1), cells);
#else
        memcpy(&packed, cells, count * sizeof(*cells));
#endif
    }
    const spoor_ints both = __builtin_convertvector(packed, spoor_ints);
    return (spoor_cell_lanes){{__builtin_convertvector(((both & 0xff) ^ 0x80) - 0x80, spoor_floats),
                               __builtin_convertvector(both >> 8, spoor_floats)}};
}

/* The likelihoods of the homozygotes, where that of the heterozygote is 1. */
static inline spoor_cell_lanes spoor_unphred(spoor_cell_lanes phred)
{
    const float scale = (float) (-M_LN10 / M_LN2 / 10);
    return (spoor_cell_lanes){
        {spoor_exp2_floats(scale * phred.of[0]), spoor_exp2_floats(scale * phred.of[1])}};
}

/* Where the homozygote of an allele is the likeliest genotype. */
static inline spoor_ints spoor_is_homozygous(spoor_cell_lanes phred, int allele)
{
    return (phred.of[allele] <= 0) & (phred.of[allele] < phred.of[!allele]);
}

/* The copies of each allele in the likeliest genotypes. */
static inline void spoor_add_likeliest(spoor_cell_lanes phred, spoor_floats copies[2])
{
    const spoor_ints mixed = (phred.of[0] > 0) & (phred.of[1] > 0);
    for (int allele = 0; allele < 2; allele++) {
        copies[allele] -=
            __builtin_convertvector(2 * spoor_is_homozygous(phred, allele) + mixed, spoor_floats);
    }
}
