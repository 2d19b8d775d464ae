/* Yardsticks for the SNPs of a contig, from simulations like their surroundings whose trees are
 * inferred in the same way. SNPs that are alike in frequency and surroundings share one. */
#pragma once

#include "pipeline/strength/supply.h"
#include "trees/strength/chain.h"
#include "trees/strength/yardstick.h"

/* Rounded, so that they repeat. */
typedef struct {
    double haplotypes, carriers;
    double left, right; /* The bp of data on either side. */
    double mutation_rate, recombination_rate;
} spoor_surroundings;

typedef struct {
    spoor_surroundings surroundings;
    spoor_yardstick yardstick;
} spoor_rehearsal;

/* For one history. Start from {.num_simulations = ..., .most_s = ...}. */
typedef struct {
    size_t num_simulations;
    double most_s;
    spoor_chain chain; /* Coarse: a raw estimate need only be made in the same way each time. */
    double unit;
    spoor_rehearsal *made;
    size_t count, capacity;
} spoor_rehearsals;

/* The reach for a supply: enough data to date a sweep, and few enough to simulate often. */
int64_t spoor_rehearsal_reach(const spoor_contig *contig);

/* Take the history and dominance of a chain's plan, unless one was taken. */
int spoor_rehearsals_start(spoor_rehearsals *rehearsals, spoor_chain_plan plan, spoor_error *error);

/* Make the yardstick for a site of the supply's contig, unless it is there. */
int spoor_rehearse(spoor_rehearsals *rehearsals, const spoor_tree_supply *supply, size_t site,
                   spoor_error *error);

/* That yardstick, and the raw estimate to hold against it. */
const spoor_yardstick *spoor_rehearsed(const spoor_rehearsals *rehearsals,
                                       const spoor_tree_supply *supply, size_t site);
int spoor_raw_strength(const spoor_rehearsals *rehearsals, const spoor_allele_evidence *evidence,
                       double *raw_out, spoor_error *error);

/* Keeps the first two fields. */
void spoor_rehearsals_free(spoor_rehearsals *rehearsals);
