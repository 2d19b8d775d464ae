/* The Markov chain of an allele's frequency, run into the past on a grid of frequencies (Stern et
 * al. 2019; Vaughn and Nielsen 2024). It is read-only once laid, and serves any number of SNPs. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "base/kernel.h"
#include "base/memory.h"

/* More than these are refused. */
#define SPOOR_MOST_EPOCHS 16
#define SPOOR_MOST_CUTOFF 100000
#define SPOOR_MOST_FREQUENCIES 10000

/* The widest vector, in doubles. Arrays over the grid are padded to whole blocks. */
#define SPOOR_BIN_BLOCK 8

typedef struct {
    const double *sizes; /* Haplotypes in the population, for each generation before `cutoff`. */
    size_t cutoff;       /* At least 2. */
    size_t num_bins;     /* 0 to suit the sizes. */
    bool single_steps;   /* Of one generation, even if drift then moves less than a bin. */
    double dominance;
    const double *breaks; /* Whole generations at which s changes, ascending. */
    size_t num_epochs;
} spoor_chain_plan;

/* Consecutive steps that share one matrix. */
typedef struct {
    size_t first_step, end_step;
    size_t stride; /* Generations in a step: enough for drift to cross a bin. */
    size_t epoch;
    double size;
} spoor_chain_stretch;

typedef struct {
    size_t num_bins, padded;
    size_t num_epochs;
    double dominance;
    double bounds[SPOOR_MOST_EPOCHS + 1]; /* Of the epochs: 0, the breaks and the cutoff. */

    /* By bin. */
    double *frequency;
    double *edge; /* The lower one. May be read a grid's length beyond either end. */
    double *log_frequency[2], *inverse[2]; /* Of the derived and the ancestral allele; base 2. */

    size_t num_steps;
    double *time;  /* Of the frequency that each step arrives at. */
    double *reach; /* A step owns the events from the reach of the one before up to its own. */
    spoor_chain_stretch *stretches;
    size_t num_stretches;
    spoor_arena arena;
} spoor_chain;

/* The harmonic mean of the sizes. */
double spoor_chain_typical_size(const spoor_chain_plan *plan);

/* Free the chain even on failure. */
int spoor_chain_lay(spoor_chain *chain, const spoor_chain_plan *plan, spoor_error *error);
void spoor_chain_free(spoor_chain *chain);

/* The bin that holds a frequency. */
size_t spoor_chain_bin(const spoor_chain *chain, double frequency);

/* A value for each bin, zeroed, with a grid's length of zeros on either side. */
double *spoor_chain_vector(const spoor_chain *chain, spoor_arena *arena);

typedef struct {
    int32_t least, most;
} spoor_moves;

/* The chances of one step, by diagonals. Start from {0}; it may be filled again and again. */
typedef struct {
    spoor_moves moves; /* In bins. */
    /* A row for each move, from the least, by the bin arrived at. Rows overlap in their margins. */
    double *chances;
    size_t row_length;
    spoor_moves *arrivals; /* The moves that end in each block. */
    double *mean, *spread; /* Of the frequency after a step, by the bin left. */
    spoor_moves *range;    /* The first and last bin within reach, likewise. */
    double *store;
    size_t capacity;
    spoor_arena arena, rows;
} spoor_transition;

/* False if memory ran out. */
bool spoor_transition_fill(spoor_transition *transition, const spoor_chain *chain,
                           const spoor_chain_stretch *stretch, double s);
void spoor_transition_free(spoor_transition *transition);

static inline double *spoor_transition_row(const spoor_transition *transition, int32_t move)
{
    return transition->chances + (size_t) (move - transition->moves.least) * transition->row_length;
}

/* A step's evidence at frequency x is the product, over the derived allele with y = x and the
 * ancestral with y = 1 - x, of y^-events exp(-exposure / y). */
typedef struct {
    double events[2], exposure[2];
} spoor_step_terms;

/* Fill `mean` and `spread`; then, once the moves are known, the rows. */
SPOOR_DECLARE_KERNEL(void, spoor_chain_drift, const spoor_chain *chain,
                     const spoor_chain_stretch *stretch, double s, spoor_transition *transition);
SPOOR_DECLARE_KERNEL(void, spoor_chain_integrate, const spoor_chain *chain,
                     spoor_transition *transition);

/* The evidence in each bin, divided by 2^offset. */
SPOOR_DECLARE_KERNEL(void, spoor_chain_weigh, const spoor_chain *chain,
                     const spoor_step_terms *terms, double offset, double *weights_out);

/* Step into the past, for the blocks of bins `first` .. `end` - 1, multiply by `weights` and
 * `scale`, and return the sum. */
SPOOR_DECLARE_KERNEL(double, spoor_chain_advance, const spoor_transition *transition,
                     const double *from, const double *weights, double scale, size_t first,
                     size_t end, double *to_out);

/* The transpose: each bin's expectation of `later` after a step. */
SPOOR_DECLARE_KERNEL(void, spoor_chain_retreat, const spoor_chain *chain,
                     const spoor_transition *transition, const double *later, double *earlier_out);
