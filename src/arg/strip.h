/* Some columns, laid out for threading. Haplotypes go by their rank in the order of threading.
 * A block is 64 columns, one word of each haplotype. A step is one or more columns of a block;
 * the tree changes only between steps. */
#pragma once

#include "arg/variants.h"
#include "model/trees.h"

#define SPOOR_BLOCK 64

typedef struct {
    uint64_t columns; /* Its bits in the block. */
    uint32_t first_column;
    float mutation;      /* Per generation, within the step. */
    float recombination; /* Per generation, since the middle of the last step. */
    float heterozygosity;
} spoor_strip_step;

typedef struct {
    size_t first_column, num_columns;
    const uint32_t *order; /* The haplotype of each rank. */
    uint32_t num_ranks;
    const spoor_trees *given; /* If not NULL, a step starts wherever one of its trees does. */
} spoor_strip_plan;

typedef struct {
    const spoor_variants *variants;
    size_t first_column, num_columns; /* Columns below are counted from the first. */
    const uint32_t *order;
    uint32_t num_ranks;

    size_t num_blocks;
    uint64_t *alleles;  /* By block, then rank. Missing calls are filled in as they are threaded. */
    uint64_t *uncalled; /* The same; NULL if no call is missing. */

    size_t num_steps;
    spoor_strip_step *steps;  /* And one that only marks the end. */
    uint32_t *first_step;     /* By block, and the number of steps last. */
    uint32_t *step_of_column; /* And the number of steps last. */
    size_t focal_step;        /* Has that one column; SPOOR_NO_SITE if there is none. */
} spoor_strip;

/* Everything goes in `arena`, whose `failed` tells of failure. */
spoor_strip spoor_strip_lay(const spoor_variants *variants, spoor_strip_plan plan,
                            spoor_arena *arena);

static inline size_t spoor_word_of(const spoor_strip *strip, size_t block, uint32_t rank)
{
    return block * strip->num_ranks + rank;
}

static inline uint64_t spoor_called_in(const spoor_strip *strip, size_t block, uint32_t rank)
{
    return strip->uncalled ? ~strip->uncalled[spoor_word_of(strip, block, rank)] : UINT64_MAX;
}

/* The bit of the focal column, if it is in this block. */
static inline uint64_t spoor_focal_in(const spoor_strip *strip, size_t block)
{
    return strip->focal_step >= strip->first_step[block] &&
                   strip->focal_step < strip->first_step[block + 1]
               ? strip->steps[strip->focal_step].columns
               : 0;
}

static inline double spoor_age_of(const spoor_strip *strip, uint32_t rank)
{
    return strip->variants->age[strip->order[rank]];
}

static inline const spoor_column_site *spoor_strip_column(const spoor_strip *strip, size_t column)
{
    return &strip->variants->columns[strip->first_column + column];
}
