/* Reading the sums of a spoor_pair_sweep. For *_kernel.c files.
 *
 * Entry i sums the pairs whose earlier site is i, or a whole number of vectors after i. So a step
 * adds vectors alone, and all the pairs from site i on are the sum of one vector's lanes. */
#pragma once

#include "base/vector.h"

/* Over the pairs taken so far that lie wholly at `sums`' own site or later. */
static inline double spoor_pair_sum_from(const double *sums)
{
    return spoor_sum_halves(*(const spoor_doubles *) sums);
}

/* Gives the same for a vector's worth of sites at a time, going down. Start from {0} with the
 * vector above the first that is wanted. */
typedef struct {
    spoor_doubles above[3]; /* Sums of 1, 2 and 4 neighbours. */
} spoor_pair_sum_reader;

static inline spoor_doubles spoor_pair_sums_read(spoor_pair_sum_reader *reader, const double *sums)
{
    const spoor_pair_sum_reader last = *reader;
    const spoor_doubles ones = reader->above[0] = *(const spoor_doubles *) sums;
#if SPOOR_VECTOR_BYTES == 64
    const spoor_doubles twos = reader->above[1] =
        ones + __builtin_shufflevector(ones, last.above[0], 1, 2, 3, 4, 5, 6, 7, 8);
    const spoor_doubles fours = reader->above[2] =
        twos + __builtin_shufflevector(twos, last.above[1], 2, 3, 4, 5, 6, 7, 8, 9);
    return fours + __builtin_shufflevector(fours, last.above[2], 4, 5, 6, 7, 8, 9, 10, 11);
#elif SPOOR_VECTOR_BYTES == 32
    const spoor_doubles twos = reader->above[1] =
        ones + __builtin_shufflevector(ones, last.above[0], 1, 2, 3, 4);
    return twos + __builtin_shufflevector(twos, last.above[1], 2, 3, 4, 5);
#else
    return ones + __builtin_shufflevector(ones, last.above[0], 1, 2);
#endif
}

/* Write it for the `count` sites before `end`, to as many numbers before `end_out`. Up to a
 * vector's worth before those are written too. */
static inline void spoor_pair_sums_copy(const double *end, size_t count, double *end_out)
{
    spoor_pair_sum_reader reader = {0};
    spoor_pair_sums_read(&reader, end);
    for (size_t back = SPOOR_LANES(double); back < count + SPOOR_LANES(double);
         back += SPOOR_LANES(double)) {
        *(spoor_doubles *) (end_out - back) = spoor_pair_sums_read(&reader, end - back);
    }
}
