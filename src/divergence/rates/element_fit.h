/* The likelihood of one element, as a function of its rates, and its maxima. */
#pragma once

#include "divergence/rates/lineage.h"

enum {
    SPOOR_SCALE,       /* Of the branches that are not chosen, against the neutral model. */
    SPOOR_BRANCH_RATE, /* The same for the chosen ones. */
    SPOOR_GC_BIAS,     /* B, on the chosen ones. */
    SPOOR_NUM_ELEMENT_RATES
};

typedef struct {
    double of[SPOOR_NUM_ELEMENT_RATES];
    double log_likelihood;
} spoor_element_rates;

/* Bits: those of the rates that are free, and whether the branch's rate follows the scale. */
enum {
    SPOOR_FITS_SCALE = 1 << SPOOR_SCALE,
    SPOOR_FITS_BRANCH = 1 << SPOOR_BRANCH_RATE,
    SPOOR_FITS_BIAS = 1 << SPOOR_GC_BIAS,
    SPOOR_TIES_BRANCH = 1 << SPOOR_NUM_ELEMENT_RATES
};

typedef struct spoor_element_fit spoor_element_fit;

/* Borrows both. It lives in `arena`, and is NULL if memory ran out. */
spoor_element_fit *spoor_element_fit_start(const spoor_tested_lineage *lineage,
                                           const spoor_columns *columns, spoor_arena *arena);

/* The maximum from a start, whose log likelihood need not be known. */
spoor_element_rates spoor_element_maximise(spoor_element_fit *self, spoor_element_rates start,
                                           unsigned freedom);

/* Whether a little more of one rate is likelier. */
bool spoor_element_favours_more(spoor_element_fit *self, spoor_element_rates at, int rate);

/* The expected differences between the ends of the chosen branches: from G or C to A or T, within
 * those pairs, and the other way. */
void spoor_element_count_changes(spoor_element_fit *self, spoor_element_rates at,
                                 double counts_out[3]);
