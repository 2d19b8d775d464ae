/* The likelihood of s from dated samples: a hidden Markov model of the allele's frequency. Every
 * SNP has the same transitions, so a block of SNPs shares each pass, one to a vector lane. */
#pragma once

#include "base/kernel.h"
#include "methods/series/s_curve.h"
#include "methods/series/timeline.h"
#include "methods/series/transitions.h"

enum {
    SPOOR_SERIES_LANES = 16
};

typedef double spoor_snp_lanes[SPOOR_SERIES_LANES];

/* The distribution of the frequency at the first date. */
typedef enum {
    SPOOR_START_UNIFORM,
    /* 1 / (p (1 - p)). Neither drift nor selection changes it, so how common a SNP is says nothing
     * of either: right for sequenced SNPs, and for those chosen by their frequency. */
    SPOOR_START_NEUTRAL
} spoor_start_prior;

typedef struct {
    spoor_wright_fisher population;
    double most_s;
    double error_rate; /* The chance that a counted allele is read as the other. */
    spoor_start_prior start;
    /* Larger samples are scaled down; 0 for spoor_series_enough_alleles. Likelihoods of different
     * populations compare only if this is the same. */
    double enough_alleles;
} spoor_series_plan;

/* Read-only once laid. */
typedef struct {
    const spoor_series_timeline *timeline;
    spoor_series_plan plan; /* With no more copies than spoor_series_most_copies. */
    spoor_frequency_nodes nodes;
    spoor_s_knots knots;
    double *prior;                /* By node, as are the next. */
    double *log_seen[2];          /* Of the derived and the ancestral allele; base 2. */
    double most_alleles;          /* That the nodes resolve at one point. */
    spoor_transition_tile *tiles; /* By gap, then knot. */
    spoor_arena arena;
} spoor_series_hmm;

/* What the samples show of a block of SNPs. */
typedef struct {
    spoor_snp_lanes *derived, *called; /* Alleles by point; they need not be whole. */
    /* If not NULL, these are used instead: by sample, the likelihoods of 0,
     * 1 and 2 derived copies. The greatest is 1, and none is under 1e-10. */
    spoor_snp_lanes (*genotypes)[3];
} spoor_series_block;

/* One thread's memory for the passes. */
typedef struct {
    spoor_snp_lanes *vectors;
    spoor_snp_lanes log_likelihood[SPOOR_MOST_KNOTS]; /* The result. */
} spoor_series_pass;

/* A larger population would drift too little to matter, or for the finest nodes to show. */
double spoor_series_most_copies(const spoor_series_timeline *timeline);

/* Beyond this, a point's alleles add nothing beside the drift of so many copies. */
double spoor_series_enough_alleles(const spoor_series_timeline *timeline, double copies);

/* A round bound on s, at which an allele sweeps well within the span. */
double spoor_series_most_s(double span, bool haploid);

/* Borrows the timeline. Free the model even if this fails. */
int spoor_series_hmm_lay(spoor_series_hmm *hmm, const spoor_series_timeline *timeline,
                         spoor_series_plan plan, spoor_error *error);
void spoor_series_hmm_free(spoor_series_hmm *hmm);

/* NULL if memory ran out. */
spoor_series_pass *spoor_series_pass_create(const spoor_series_hmm *hmm, spoor_arena *arena);

static inline const spoor_transition_tile *spoor_series_tiles(const spoor_series_hmm *hmm,
                                                              size_t gap, size_t knot)
{
    return hmm->tiles + (gap * hmm->knots.count + knot) * (hmm->nodes.count / SPOOR_TILE_ROWS);
}

/* The chance of one point's samples at each node, scaled to a greatest of about 1. Adds the base-2
 * logarithm of that scale to `offset`. */
SPOOR_DECLARE_KERNEL(void, spoor_series_weigh, const spoor_series_hmm *hmm,
                     const spoor_series_block *block, size_t point, spoor_snp_lanes *weights_out,
                     double *offset);

/* Fill `log_likelihood` for each knot, without the binomial coefficients. */
SPOOR_DECLARE_KERNEL(void, spoor_series_run, const spoor_series_hmm *hmm,
                     const spoor_series_block *block, spoor_series_pass *pass);
