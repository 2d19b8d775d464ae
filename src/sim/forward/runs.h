/* The selected mutations that segregate, and the runs that they make: a run is what a haplotype
 * has in one block of the sequence. Runs never change, so haplotypes share them. Start from {0}.
 * Running out of memory sets `failed`. */
#pragma once

#include "sim/forward/array.h"

/* What some mutations on one strand do. A diploid's fitness is the product of its two strands'
 * `fitness`, and of the excess of each mutation that both have: the fitness of two copies over
 * the square of that of one. Either strand bounds the latter, which so seldom needs working out. */
typedef struct {
    double fitness;
    double least_excess, most_excess;
    double trait;
} spoor_load;

#define SPOOR_NO_LOAD ((spoor_load){1, 1, 1, 0})

static inline spoor_load spoor_load_join(spoor_load first, const spoor_load *second)
{
    return (spoor_load){first.fitness * second->fitness, first.least_excess * second->least_excess,
                        first.most_excess * second->most_excess, first.trait + second->trait};
}

typedef struct {
    spoor_load load; /* One bound is its excess, and the other 1. */
    uint32_t position;
} spoor_selected_mutation;

static inline spoor_selected_mutation
spoor_selected_mutation_make(uint32_t position, double fitness, double excess, double trait)
{
    return (spoor_selected_mutation){
        {fitness, excess < 1 ? excess : 1, excess > 1 ? excess : 1, trait}, position};
}

typedef struct {
    spoor_load load;
    size_t first; /* Of its mutations' numbers, which are in order of position and number. */
    size_t count;
} spoor_mutation_run;

typedef struct {
    SPOOR_FORWARD_ARRAY(spoor_selected_mutation) mutations;
    SPOOR_FORWARD_ARRAY(spoor_mutation_run) runs;
    SPOOR_FORWARD_ARRAY(uint32_t) numbers;
    double fixed_trait; /* What fixed mutations add to a diploid's trait. */
    bool failed;
} spoor_runs;

/* Add run 0, which has no mutations. */
void spoor_runs_start(spoor_runs *store);

/* Each returns the number of the run that results. */
uint32_t spoor_runs_recombine(spoor_runs *store, uint32_t first, uint32_t second,
                              const uint32_t *crossovers, uint32_t num_crossovers);
uint32_t spoor_runs_mutate(spoor_runs *store, uint32_t run, spoor_selected_mutation mutation);

/* The product of the excesses of the mutations that two runs share. */
double spoor_runs_shared_excess(const spoor_runs *store, uint32_t first, uint32_t second);

/* Forget what no genome has and what all have. `carriers` counts the genomes that have each run,
 * and becomes its new number. */
void spoor_runs_tidy(spoor_runs *store, uint32_t *carriers, size_t num_genomes);

/* `to` keeps its memory. */
void spoor_runs_copy(spoor_runs *to, const spoor_runs *from);
void spoor_runs_free(spoor_runs *store);
