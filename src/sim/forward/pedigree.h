/* Who came from whom. Recent generations are kept as a plain list of parents, which costs one
 * word for most genomes; spoor_pedigree_simplify folds them into tables of nodes and edges that
 * hold only the ancestry of the living and the sampled. Bases are numbered from 0, and generations
 * forwards from the founders'. Running out of memory sets `failed`. */
#pragma once

#include "sim/forward/array.h"

/* A genome's word is the number of its parental genome. With this bit it is instead the place,
 * among its generation's words, of: the genome that it starts on, a count, and the bases at which
 * it switches between that and the parent's other genome, whose number differs in its last bit. */
#define SPOOR_RECOMBINANT 0x80000000U

typedef struct {
    uint32_t generation;
    int32_t deme; /* Known for founders and samples only. */
} spoor_forward_node;

typedef struct {
    uint32_t left, right;
    int32_t parent, child;
} spoor_forward_edge;

/* Where a selected mutation arose. */
typedef struct {
    uint32_t position;
    uint32_t generation;
    int32_t owner; /* A genome of that generation or, once simplified, the node below. */
    float s, trait;
    bool is_sweep;
} spoor_origin;

typedef struct {
    uint32_t generation, genome;
    int32_t node;
} spoor_sampled_genome;

typedef struct {
    /* The samples' nodes come first, then one for each genome that lived at the last simplifying.
     * Edges are in order of their parents' age, the youngest first. */
    SPOOR_FORWARD_ARRAY(spoor_forward_node) nodes;
    SPOOR_FORWARD_ARRAY(spoor_forward_edge) edges;
    SPOOR_FORWARD_ARRAY(spoor_origin) origins;
} spoor_forward_tables;

/* Start from {0}. */
typedef struct {
    uint32_t length;
    uint32_t num_samples;
    uint32_t generation;   /* The latest. */
    uint32_t num_living;   /* Its genomes, less any that were made only to be sampled. */
    uint32_t most_genomes; /* In any generation. */
    spoor_forward_tables tables;
    SPOOR_FORWARD_ARRAY(spoor_sampled_genome) sampled; /* Oldest first, as are those below. */

    /* Since the last simplifying. */
    SPOOR_FORWARD_ARRAY(uint32_t) words;
    SPOOR_FORWARD_ARRAY(size_t) first_words; /* By generation. */
    SPOOR_FORWARD_ARRAY(spoor_origin) origins;
    bool failed;
} spoor_pedigree;

/* Start with the founders. `first_of_deme` counts diploids, and has num_demes + 1 entries. */
void spoor_pedigree_found(spoor_pedigree *pedigree, uint32_t length, uint32_t num_samples,
                          const uint32_t *first_of_deme, size_t num_demes);

/* Start a generation, and return its words for the caller to fill; NULL if memory ran out. */
uint32_t *spoor_pedigree_add_generation(spoor_pedigree *pedigree, uint32_t num_living,
                                        uint32_t num_genomes);

/* The words of the latest generation, which move when crossovers are added. */
static inline uint32_t *spoor_pedigree_parents(const spoor_pedigree *pedigree)
{
    return pedigree->words.items + pedigree->first_words.items[pedigree->first_words.count - 1];
}

/* Make a genome of the latest generation a recombinant, at sorted bases. */
void spoor_pedigree_add_crossovers(spoor_pedigree *pedigree, uint32_t genome, const uint32_t *bases,
                                   uint32_t count);

/* Make a genome of the latest generation the sample numbered `node`. */
void spoor_pedigree_add_sample(spoor_pedigree *pedigree, uint32_t genome, int32_t node,
                               int32_t deme);

/* True once simplifying costs little beside the generations that it folds in. */
bool spoor_pedigree_is_full(const spoor_pedigree *pedigree);

/* Keep the ancestry of the samples and, unless `is_last`, of the living. Founders stay, as the
 * roots of every stretch or, if `is_last`, of those that have not coalesced; mutations that all
 * the samples have then go too. */
void spoor_pedigree_simplify(spoor_pedigree *pedigree, bool is_last);

/* `to` keeps its memory. */
void spoor_pedigree_copy(spoor_pedigree *to, const spoor_pedigree *from);

void spoor_forward_tables_free(spoor_forward_tables *tables);
void spoor_pedigree_free(spoor_pedigree *pedigree);
