/* The ages of a trait's alleles, of control SNPs beside them, and of simulated ones in their place.
 */
#pragma once

#include "infer/strength/tree_source.h"
#include "trees/polygenic/dfe.h"

/* Add those for some sites of a source that has its history and reach, with so many simulations of
 * each kind at each. Trees are inferred for all alike, even if the contig has its own. */
int spoor_dfe_add_alleles(const spoor_tree_source *source, const size_t *sites, size_t count,
                          size_t num_simulations, const spoor_log *log,
                          spoor_dated_alleles alleles[SPOOR_NUM_DFE_KINDS], spoor_error *error);
