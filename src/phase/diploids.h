/* The genotypes of one contig, laid out for phasing: blocks of 64 biallelic columns, with a word
 * for each haplotype. A haploid is held as a homozygote. */
#pragma once

#include "base/bits.h"
#include "base/memory.h"

/* A heterozygote whose phase is given, relative to the others of its set. */
typedef struct {
    uint32_t column;
    uint32_t set; /* Below the individual's number of links. */
} spoor_phase_link;

/* What a pass along the contig has done with a set. */
enum {
    SPOOR_SET_UNMET,
    SPOOR_SET_KEPT,
    SPOOR_SET_TURNED
};

/* Those of one individual, in order of column. Set 0 also keeps the order of its haplotypes. */
typedef struct {
    spoor_phase_link *items;
    size_t count;
    bool is_whole; /* All of its phase is given, and needs no links. */
} spoor_phase_links;

/* Start from the first field. */
typedef struct {
    size_t num_individuals;
    size_t num_columns, block_capacity;
    uint64_t *alleles; /* By block, then haplotype. */
    uint64_t *missing; /* By block, then individual. Phasing fills those alleles with guesses. */
    double *morgans;   /* By column. */
    const spoor_phase_links *links; /* By individual. Borrowed. */
} spoor_diploids;

/* Add columns that are all 0. False if memory ran out. */
bool spoor_diploids_extend(spoor_diploids *diploids, size_t count);

void spoor_diploids_free(spoor_diploids *diploids);

static inline size_t spoor_diploids_blocks(const spoor_diploids *diploids)
{
    return spoor_words_for(diploids->num_columns);
}

static inline uint64_t *spoor_block_alleles(const spoor_diploids *diploids, size_t block)
{
    return diploids->alleles + block * 2 * diploids->num_individuals;
}

static inline uint64_t *spoor_block_missing(const spoor_diploids *diploids, size_t block)
{
    return diploids->missing + block * diploids->num_individuals;
}

/* An individual's two words in `alleles`, which is laid out as those of `diploids` are. */
static inline uint64_t *spoor_pair_of_words(const spoor_diploids *diploids, uint64_t *alleles,
                                            uint32_t individual, uint32_t column)
{
    return alleles + 2 * (column / 64 * diploids->num_individuals + individual);
}

static inline void spoor_swap_alleles(uint64_t *pair, uint32_t column)
{
    pair[0] ^= (uint64_t) 1 << column % 64;
    pair[1] ^= (uint64_t) 1 << column % 64;
}
