/* The haplotypes of a population, each a run of mutations for every block of the sequence. A
 * haplotype never changes, so most gametes cost one copy of its number, and a crossover remakes
 * only one block. Start from {0}. Running out of memory sets `store.failed`. */
#pragma once

#include "sim/forward/runs.h"

enum {
    SPOOR_MOST_BLOCKS = 128
};

/* A genome is twice the number of its haplotype, plus this if it has the sweeping allele. */
#define SPOOR_SWEEP_BIT 1U

typedef struct {
    uint32_t ends[SPOOR_MOST_BLOCKS]; /* The first base beyond each; UINT32_MAX for the last. */
    uint32_t count;
} spoor_blocks;

typedef struct {
    spoor_blocks blocks;
    spoor_runs store;
    SPOOR_FORWARD_ARRAY(spoor_load) haplotypes;
    SPOOR_FORWARD_ARRAY(uint32_t) runs; /* By haplotype, then block. */
    size_t size_when_tidied;
} spoor_gene_pool;

/* Add haplotype 0, which has no mutations. */
void spoor_gene_pool_start(spoor_gene_pool *pool, const spoor_blocks *blocks);

/* Each returns the number of the haplotype that results. */
uint32_t spoor_gene_pool_recombine(spoor_gene_pool *pool, uint32_t first, uint32_t second,
                                   const uint32_t *crossovers, uint32_t num_crossovers);
uint32_t spoor_gene_pool_mutate(spoor_gene_pool *pool, uint32_t haplotype,
                                spoor_selected_mutation mutation);

typedef struct {
    double least, most;
} spoor_bounds;

/* The product of the excesses of the mutations that two haplotypes share; and bounds on it, from
 * their blocks, at a fraction of the cost. */
double spoor_gene_pool_shared_excess(const spoor_gene_pool *pool, uint32_t first, uint32_t second);
spoor_bounds spoor_gene_pool_bound_excess(const spoor_gene_pool *pool, uint32_t first,
                                          uint32_t second);

/* If enough has piled up, forget what none of these genomes has and what all have, and renumber
 * them. */
void spoor_gene_pool_tidy(spoor_gene_pool *pool, uint32_t *genomes, size_t num_genomes);

/* `to` keeps its memory. */
void spoor_gene_pool_copy(spoor_gene_pool *to, const spoor_gene_pool *from);
void spoor_gene_pool_free(spoor_gene_pool *pool);
