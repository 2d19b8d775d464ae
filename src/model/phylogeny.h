/* A tree of species, and a reversible model of neutral substitution along it. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "base/names.h"
#include "model/option.h"

#define SPOOR_MOST_SPECIES 1000

typedef struct {
    const char *name; /* NULL for none. */
    int32_t parent;   /* -1 for the root. */
    int32_t species;  /* -1 unless it is a tip. */
    double length;    /* Of the branch above, in substitutions a site; NaN if it is not known. */
} spoor_taxon;

/* Start from {0}. Bases are in the order A, C, G, T. */
typedef struct {
    spoor_taxon *nodes; /* Each clade is a run that ends with its ancestor. */
    size_t num_nodes;
    spoor_names species; /* Pruning leaves these as they are. */
    double frequencies[4];
    double rates[4][4]; /* Their mean is 1. */
    spoor_arena arena;
} spoor_phylogeny;

/* Keep the tips whose species are marked, and the nodes that still branch. */
int spoor_phylogeny_prune(spoor_phylogeny *self, const bool *is_kept, spoor_error *error);

/* Mark the species of the smallest clade that holds all the named tips and nodes. */
int spoor_phylogeny_mark_clade(const spoor_phylogeny *self, spoor_strings names, bool *marks_out,
                               spoor_error *error);

/* The smallest clade that holds all the marked species of the tree; -1 if it has none. */
int32_t spoor_phylogeny_ancestor(const spoor_phylogeny *self, const bool *marks);

/* The first node of a clade. */
int32_t spoor_clade_start(const spoor_phylogeny *self, int32_t ancestor);

/* Give the rates between different bases a mean of 1, and fill the diagonal. */
void spoor_phylogeny_scale_rates(spoor_phylogeny *self);

void spoor_phylogeny_free(spoor_phylogeny *self);
