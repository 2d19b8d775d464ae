/* The selected mutations that segregate, and the haplotypes that they make. A haplotype never
 * changes, so a genome is only its number, and most gametes cost one copy of that. Start from {0}.
 * Running out of memory sets `failed`. */
#pragma once

#include "sim/forward/pedigree.h"

typedef struct {
    uint32_t position;
    float trait;
    double heterozygous; /* The fitness of one copy. */
    double excess;       /* That of two, over the square of that. */
} spoor_pool_mutation;

/* A diploid's fitness is the product of its two `fitness`es and of the excesses of the mutations
 * that both have. Either haplotype bounds the latter, which so seldom needs working out. */
typedef struct {
    double fitness;
    double least_excess, most_excess;
    double trait;
    size_t first; /* Of its mutations' numbers, which are in order of position and number. */
    uint32_t count;
} spoor_haplotype;

/* A genome is twice the number of its haplotype, plus this if it has the sweeping allele. */
#define SPOOR_SWEEP_BIT 1U

typedef struct {
    SPOOR_FORWARD_ARRAY(spoor_pool_mutation) mutations;
    SPOOR_FORWARD_ARRAY(spoor_haplotype) haplotypes;
    SPOOR_FORWARD_ARRAY(uint32_t) numbers;
    double fixed_trait; /* What fixed mutations add to a diploid's trait. */
    size_t size_when_tidied;
    bool failed;
} spoor_gene_pool;

/* Add haplotype 0, which has no mutations. */
void spoor_gene_pool_start(spoor_gene_pool *pool);

/* Each returns the number of the haplotype that results. */
uint32_t spoor_gene_pool_recombine(spoor_gene_pool *pool, uint32_t first, uint32_t second,
                                   const uint32_t *crossovers, uint32_t num_crossovers);
uint32_t spoor_gene_pool_mutate(spoor_gene_pool *pool, uint32_t haplotype,
                                spoor_pool_mutation mutation);

/* The product of the excesses of the mutations that two haplotypes share. */
double spoor_gene_pool_shared_excess(const spoor_gene_pool *pool, uint32_t first, uint32_t second);

/* If enough has piled up, forget what none of these genomes has and what all have, and renumber
 * them. */
void spoor_gene_pool_tidy(spoor_gene_pool *pool, uint32_t *genomes, size_t num_genomes);

/* `to` keeps its memory. */
void spoor_gene_pool_copy(spoor_gene_pool *to, const spoor_gene_pool *from);
void spoor_gene_pool_free(spoor_gene_pool *pool);
