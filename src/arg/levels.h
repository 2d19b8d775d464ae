/* The grid of times on which threading works, with the rate of coalescence in each level. */
#pragma once

#include "arg/variants.h"
#include "model/demography.h"

/* One 512-bit vector of floats. */
#define SPOOR_LEVELS 16

typedef struct {
    double size;                   /* Of the population, roughly: the scale of the grid. */
    double edge[SPOOR_LEVELS + 1]; /* The top level also holds all that is older. */
    double centre[SPOOR_LEVELS];
    double rate[SPOOR_LEVELS]; /* Of one pair, per generation. */
    double finest;             /* Levels are even below this time, and geometric above it. */
    const struct spoor_structure *structure; /* NULL unless lineages are kept apart by deme. */
} spoor_levels;

/* Levels that suit the sample, with a constant `size`; if that is NaN, what the diversity implies.
 */
spoor_levels spoor_levels_for(const spoor_variants *variants, double size);

/* The size of a deme or, before it began, of its chief ancestor. */
double spoor_size_behind(const spoor_demography *history, uint32_t deme, double time);

/* Lay the levels again, with edges at some sorted and distinct times. Returns how many of these
 * lay too close to the next to get one. */
size_t spoor_levels_anchor(spoor_levels *levels, const double *times, size_t count);

/* The rate of coalescence that those sizes give a pair in a level. */
double spoor_mean_rate(const spoor_levels *levels, size_t level, const spoor_demography *history,
                       uint32_t deme);

/* Take the rates from the deme of this name, or else the first that exists today, and from its
 * chief ancestors. */
void spoor_levels_follow(spoor_levels *levels, const spoor_demography *history, const char *name);

size_t spoor_level_of(const spoor_levels *levels, double time);
