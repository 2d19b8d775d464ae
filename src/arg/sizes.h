/* Population size through time, from the coalescences of a genealogy. */
#pragma once

#include "arg/levels.h"
#include "model/trees.h"

/* Coalescences and the pair-generations in which they could have happened, by level and summed
 * over trees. Start from {0}. */
typedef struct {
    double events[SPOOR_LEVELS], exposure[SPOOR_LEVELS];
} spoor_coalescences;

/* Add evenly spaced trees of a genealogy, which weighs by its number of sites. */
int spoor_coalescences_add(spoor_coalescences *sums, const spoor_levels *levels,
                           const spoor_trees *trees, spoor_error *error);

/* Set the rates from `count` sums. A level with few events leans on its neighbours. */
void spoor_levels_fit(spoor_levels *levels, const spoor_coalescences *sums, size_t count);

/* The same from one genealogy. */
int spoor_levels_read(spoor_levels *levels, const spoor_trees *trees, spoor_error *error);

typedef struct {
    spoor_levels levels;
    double weight; /* Above 0. */
} spoor_weighted_levels;

/* The sizes of one deme, as the geometric mean of those of one or more contigs. */
int spoor_levels_history(const spoor_weighted_levels *fits, size_t count,
                         spoor_demography *history_out, spoor_error *error);
