/* A float for each level of time, in as many vectors as the instruction set needs. Only for
 * *_kernel.c files. */
#pragma once

#include "arg/levels.h"
#include "base/numeric.h"
#include "base/vector.h"

#define PARTS (SPOOR_LEVELS / SPOOR_LANES(float))
#define EACH_PART _Pragma("GCC unroll 4") for (size_t part = 0; part < PARTS; part++)

typedef union __attribute__((aligned(SPOOR_WIDEST_VECTOR))) {
    float at[SPOOR_LEVELS];
    spoor_floats part[PARTS];
} by_level;

static inline spoor_floats all(float value)
{
    return value - (spoor_floats){0};
}

/* One of the two must not be negative. Floats then order as their bits do, and the compiler
 * makes one instruction of this, where a select takes three. */
static inline spoor_floats larger(spoor_floats first, spoor_floats second)
{
    spoor_ints bits = (spoor_ints) first;
#pragma omp simd
    for (size_t lane = 0; lane < SPOOR_LANES(float); lane++) {
        bits[lane] = SPOOR_MAX(bits[lane], ((spoor_ints) second)[lane]);
    }
    return (spoor_floats) bits;
}

static inline spoor_floats smaller(spoor_floats first, spoor_floats second)
{
    spoor_ints bits = (spoor_ints) first;
#pragma omp simd
    for (size_t lane = 0; lane < SPOOR_LANES(float); lane++) {
        bits[lane] = SPOOR_MIN(bits[lane], ((spoor_ints) second)[lane]);
    }
    return (spoor_floats) bits;
}

/* exp(x) - 1 to third order. 1 / (1 + this) stands for exp(-x): it is close where that is not
 * negligible, and never underflows. */
static inline spoor_floats growth(spoor_floats x)
{
    x = smaller(x, all(100));
    return x * (1 + x * (0.5F + x * (1.0F / 6)));
}

static inline float total_of(const by_level *values)
{
    typedef float quarter __attribute__((vector_size(16), aligned(4), may_alias));
    const quarter *quarters = (const quarter *) values->at;
    const quarter sum = (quarters[0] + quarters[1]) + (quarters[2] + quarters[3]);
    return (sum[0] + sum[2]) + (sum[1] + sum[3]);
}
