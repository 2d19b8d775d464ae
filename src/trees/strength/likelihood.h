/* The likelihood of selection on one allele, against neutrality. */
#pragma once

#include "trees/strength/pass.h"

/* A coefficient for each epoch. */
typedef struct {
    double s[SPOOR_MOST_EPOCHS];
} spoor_coefficients;

/* How several trees make one likelihood ratio. */
typedef enum {
    /* They are draws from a neutral posterior, and the mean of their ratios is exact in the limit.
     */
    SPOOR_IMPORTANCE,
    /* They are rough guesses, of which none may decide alone: the geometric mean. */
    SPOOR_POOLED,
} spoor_combination;

typedef struct {
    const spoor_chain *chain;
    const spoor_allele_evidence *evidence;
    spoor_combination combination;

    size_t num_passes;
    spoor_chain_pass *passes;
    double *today;
    double *neutral; /* The log likelihood of each pass. */
    double *weight;  /* Of each pass at the last s asked for. They sum to 1. */
    spoor_transition transition;
    bool failed; /* Memory ran out, and the answers since are void. */
    spoor_arena arena;
} spoor_likelihood;

/* Borrows both. Free the likelihood even on failure. */
int spoor_likelihood_start(spoor_likelihood *likelihood, const spoor_chain *chain,
                           const spoor_allele_evidence *evidence, spoor_combination combination,
                           spoor_error *error);

/* The log likelihood ratio. It is infinite only for evidence that no path of the chain allows. */
double spoor_likelihood_at(spoor_likelihood *likelihood, const spoor_coefficients *at);

/* The number of trees that the last ratio rests on: 1 / the sum of squared weights. */
double spoor_likelihood_effective_trees(const spoor_likelihood *likelihood);

void spoor_likelihood_free(spoor_likelihood *likelihood);
