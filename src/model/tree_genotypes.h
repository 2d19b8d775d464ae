/* The genotypes that a genealogy implies. */
#pragma once

#include "model/trees.h"

/* Add the sites of a finished genealogy to a contig that has its panels, its `start` and `end`,
 * and no sites. The panels' haplotypes, in order, are trees->samples. Sites are polarised, and a
 * sample that a tree leaves out is missing. Sites outside the contig or its `callable` mask (if
 * filled), and those with over four states, are passed over. Call spoor_contig_finish next. */
int spoor_trees_fill_contig(const spoor_trees *trees, spoor_contig *contig, spoor_error *error);
