/* Arithmetic on vectors that C's operators do not give. For *_kernel.c files. */
#pragma once

#include <math.h>

#include "base/vector.h"

static inline spoor_floats spoor_max_floats(spoor_floats one, spoor_floats other)
{
    return spoor_select_floats(one > other, one, other);
}

static inline spoor_floats spoor_min_floats(spoor_floats one, spoor_floats other)
{
    return spoor_select_floats(one < other, one, other);
}

static inline spoor_doubles spoor_max_doubles(spoor_doubles one, spoor_doubles other)
{
#if SPOOR_VECTOR_BYTES == 64
    return _mm512_max_pd(one, other);
#elif SPOOR_VECTOR_BYTES == 32
    return _mm256_max_pd(one, other);
#else
    return spoor_select_doubles(one > other, one, other);
#endif
}

/* The greatest of a vector's lanes. */
static inline float spoor_highest_float(spoor_floats lanes)
{
#if SPOOR_VECTOR_BYTES == 64
    return _mm512_reduce_max_ps((__m512) lanes);
#else
    float highest = lanes[0];
    for (unsigned lane = 1; lane < SPOOR_LANES(float); lane++) {
        highest = lanes[lane] > highest ? lanes[lane] : highest;
    }
    return highest;
#endif
}

static inline double spoor_highest_double(spoor_doubles lanes)
{
#if SPOOR_VECTOR_BYTES == 64
    return _mm512_reduce_max_pd((__m512d) lanes);
#elif SPOOR_VECTOR_BYTES == 32
    lanes = spoor_max_doubles(lanes, __builtin_shufflevector(lanes, lanes, 2, 3, 0, 1));
    return spoor_max_doubles(lanes, __builtin_shufflevector(lanes, lanes, 1, 0, 3, 2))[0];
#else
    return lanes[0] > lanes[1] ? lanes[0] : lanes[1];
#endif
}

/* One bit for each true lane of a comparison of floats, the first lane lowest. */
static inline uint64_t spoor_lane_mask(spoor_ints comparison)
{
    return spoor_extract_bits(spoor_byte_mask((spoor_bytes) comparison), 0x1111111111111111U);
}

/* How far each of a vector's worth of places is from `origin`. */
static inline spoor_floats spoor_distances_from(const double *places, double origin)
{
    typedef double wide __attribute__((vector_size(2 * SPOOR_VECTOR_BYTES), aligned(1), may_alias));
    const spoor_floats offsets =
        __builtin_convertvector(*(const wide *) places - origin, spoor_floats);
    return (spoor_floats) ((spoor_ints) offsets & INT32_MAX);
}

/* Within 1e-7, beyond the rounding of the result, for positive normal numbers. */
static inline spoor_floats spoor_log2_floats(spoor_floats x)
{
    const int32_t root_of_half = 0x3f3504f3;
    const spoor_ints above = (spoor_ints) x - root_of_half;
    const spoor_floats mantissa = (spoor_floats) ((above & 0x7fffff) + root_of_half);
    const spoor_floats z = (mantissa - 1) / (mantissa + 1);
    const spoor_floats square = z * z;
    const spoor_floats series = 1 + square * (1 / 3.0F + square * (0.2F + square * (1 / 7.0F)));
    return __builtin_convertvector(above >> 23, spoor_floats) + z * series * (float) (2 / M_LN2);
}

/* Within 3e-7 of itself, for x from -126 to 127. */
static inline spoor_floats spoor_exp2_floats(spoor_floats x)
{
    const float rounder = 0x1.8p23F;
    const spoor_floats shifted = x + rounder;
    const spoor_floats rest = (x - (shifted - rounder)) * (float) M_LN2;
    spoor_floats sum = rest * (1 / 720.0F) + 1 / 120.0F;
    sum = (sum * rest + 1 / 24.0F) * rest + 1 / 6.0F;
    sum = ((sum * rest + 0.5F) * rest + 1) * rest + 1;
    return sum * (spoor_floats) ((((spoor_ints) shifted + 127) & 0xff) << 23);
}

/* Within 1e-15 of itself, for x from -1022 to 1023. */
static inline spoor_doubles spoor_exp2_doubles(spoor_doubles x)
{
    const double rounder = 0x1.8p52;
    const spoor_doubles shifted = x + rounder;
    const spoor_doubles rest = (x - (shifted - rounder)) * M_LN2;
    /* Taylor's series, in halves that do not wait for each other. */
    const spoor_doubles square = rest * rest;
    spoor_doubles even = square * (1 / 479001600.0) + 1 / 3628800.0;
    even =
        (((even * square + 1 / 40320.0) * square + 1 / 720.0) * square + 1 / 24.0) * square + 0.5;
    spoor_doubles odd = square * (1 / 39916800.0) + 1 / 362880.0;
    odd = (((odd * square + 1 / 5040.0) * square + 1 / 120.0) * square + 1 / 6.0) * square + 1;
    const spoor_doubles sum = 1 + (odd * rest + even * square);
    return sum * (spoor_doubles) (((spoor_words) shifted + 1023) << 52);
}

/* The natural logarithm of a normal, positive x, to within 1e-15. */
static inline spoor_doubles spoor_log_doubles(spoor_doubles x)
{
    const uint64_t root_of_half = 0x3fe6a09e667f3bcdU, one = 0x3ff0000000000000U;
    const spoor_words above = (spoor_words) x + (one - root_of_half);
    const spoor_doubles mantissa = (spoor_doubles) ((above & 0xfffffffffffffU) + root_of_half);
    /* The exponent's bits become the lowest of 2^52. */
    const spoor_doubles power =
        (spoor_doubles) (above >> 52 | 0x4330000000000000U) - (0x1p52 + 1023);
    const spoor_doubles z = (mantissa - 1) / (mantissa + 1);
    spoor_doubles series = {0};
    for (int odd = 19; odd > 0; odd -= 2) {
        series = series * (z * z) + 2.0 / odd;
    }
    return power * M_LN2 + z * series;
}
