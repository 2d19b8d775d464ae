/* One tree's pass along the chain, with the ancient genotypes. */
#pragma once

#include "model/allele_evidence.h"
#include "trees/strength/chain.h"

/* What the evidence says of one step. */
typedef struct {
    spoor_step_terms terms;
    double if_absent;    /* The exposure if the allele has not arisen; infinite if it must have. */
    bool may_be_fixed;   /* Nothing shows the ancestral allele. */
    bool must_be_absent; /* The mutation's branch has ended. */
} spoor_step_evidence;

typedef struct {
    size_t lineages, next_time, next_age;
} spoor_class_cursor;

/* A place in the evidence. */
typedef struct {
    const spoor_allele_evidence *evidence;
    const spoor_allele_tree *tree; /* NULL for ancient genotypes alone. */
    spoor_class_cursor derived, ancestral;
    size_t next_call;
    double time;
} spoor_chain_pass_cursor;

/* The evidence of a step by bin, over 2^offset. Steps without events repeat it. */
typedef struct {
    spoor_step_evidence step;
    bool reusable;
    double offset;
    double *values;
} spoor_bin_weights;

typedef struct {
    spoor_chain_pass_cursor cursor;
    double *mass, *spare; /* By bin. */
    size_t first, end;    /* Whole blocks, outside which `mass` is zero. */
    spoor_bin_weights weights;
    double sum;       /* Of `mass`. */
    double log_scale; /* Of what has been taken out of it, to base 2. */
    bool ended;       /* What follows is the same for any s. */
} spoor_chain_pass;

spoor_chain_pass spoor_chain_pass_create(const spoor_chain *chain, spoor_arena *arena);

/* Go back to the present, with the frequencies `today`. */
void spoor_chain_pass_start(spoor_chain_pass *pass, const spoor_chain *chain,
                            const spoor_allele_evidence *evidence, size_t tree,
                            const double *today);

/* Take the next step, which is `step` of `stretch`, unless the pass has ended. */
void spoor_chain_pass_advance(spoor_chain_pass *pass, const spoor_chain *chain,
                              const spoor_chain_stretch *stretch,
                              const spoor_transition *transition, size_t step);

static inline double spoor_chain_pass_log_likelihood(const spoor_chain_pass *pass)
{
    return pass->log_scale * M_LN2 + log(pass->sum);
}

/* The chance of each bin today. NULL if memory ran out. */
double *spoor_frequencies_today(const spoor_chain *chain, const spoor_allele_evidence *evidence,
                                spoor_arena *arena);
