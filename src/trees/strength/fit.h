/* The likeliest coefficients, and their profile likelihood intervals. */
#pragma once

#include "trees/strength/likelihood.h"

typedef struct {
    double most_s; /* Coefficients lie within plus and minus this. */
    double drop;   /* Of the log likelihood at the ends of an interval; 0 for no intervals. */
    bool tied;     /* One coefficient for all epochs; there are then no intervals. */
} spoor_fit_plan;

typedef struct {
    double log_lr;
    spoor_coefficients best;
    /* For each epoch, the points at which its own coefficient is lowest and highest. */
    spoor_coefficients ends[SPOOR_MOST_EPOCHS][2];
    double effective_trees;
} spoor_strength_fit;

int spoor_strength_find(spoor_likelihood *likelihood, spoor_fit_plan plan,
                        spoor_strength_fit *fit_out, spoor_error *error);
