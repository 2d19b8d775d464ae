/* The hidden Markov model of tracts, on sixteen sequences at once. */
#pragma once

#include "infer/tracts/observations.h"

enum {
    SPOOR_TRACT_STATES = 12,
    SPOOR_FIRST_MIGRANT = 9 /* The states from this one on are migrants. */
};

/* A number for each term of the model. */
typedef struct {
    double start[SPOOR_TRACT_STATES];
    double move[SPOOR_TRACT_STATES][SPOOR_TRACT_STATES]; /* From, to. The diagonal is unused. */
    double emit[SPOOR_TRACT_STATES][SPOOR_NUM_SEEN];
} spoor_tract_terms;

typedef struct {
    /* Logs of the chances at the start, and of the rates per Morgan. The log of an emission is
     * the sum of the counts times `emit`, where the called share is of the bin's diversity. */
    spoor_tract_terms logs;
    int num_seen; /* The counts from this one on are ignored. */
} spoor_tract_hmm;

/* Sums over batches. Start from {0}. */
typedef struct {
    spoor_tract_terms used;  /* How often each term is expected to be. */
    spoor_tract_terms slope; /* Of the log likelihood, by each of `logs`. */
} spoor_tract_sums;

/* Floats of scratch for each bin of a batch. */
#define SPOOR_TRACT_SCRATCH ((2 * SPOOR_TRACT_STATES + 1) * (size_t) SPOOR_GROUP)

/* Returns the log likelihood. Either output may be NULL. `migrant_out` gets the probability of a
 * migrant state, by bin and lane. */
SPOOR_DECLARE_KERNEL(double, spoor_tract_pass, const spoor_tract_hmm *hmm,
                     const spoor_bin_batch *batch, float *scratch, spoor_tract_sums *sums,
                     float *migrant_out);
