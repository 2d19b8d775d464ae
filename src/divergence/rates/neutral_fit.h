/* The general reversible model and branch lengths that best explain some neutral columns. */
#pragma once

#include "divergence/rates/columns.h"
#include "model/phylogeny.h"

typedef struct {
    spoor_phylogeny model;
    double log_likelihood, num_columns;
} spoor_neutral_fit;

/* Prune the species that have no base, and fill in the rest of the model. The two branches at a
 * root come out equal, since only their sum can be told. */
int spoor_fit_neutral_model(const spoor_columns *columns, spoor_neutral_fit *fit,
                            spoor_error *error);
