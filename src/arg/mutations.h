/* Putting each site on its tree, with the fewest mutations that give every called genotype. */
#pragma once

#include "arg/variants.h"
#include "model/trees.h"

/* Give a finished genealogy without sites, which starts at `first_column`, a site for each of its
 * columns. States are '0' and '1', as in the contig. Its samples are the first haplotypes. Where
 * polarity is unknown, the tree decides it. A mutation is listed after those above it. */
int spoor_mutations_place(const spoor_variants *variants, size_t first_column, spoor_trees *trees,
                          spoor_error *error);
