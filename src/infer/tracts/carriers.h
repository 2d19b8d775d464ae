/* Evidence from other sequences, for tracts from a ghost. An allele that arose before the gene
 * flow is migrant in all its carriers or in none. So a long tract vouches for the short ones that
 * share its alleles, and a later pass can use those as it would an archaic's. */
#pragma once

#include "infer/tracts/hmm.h"

typedef struct spoor_carrier_evidence spoor_carrier_evidence;

/* Of the batch's sites, given every sequence's probability by group, bin and lane. In `arena`,
 * which tells of a failure. */
const spoor_carrier_evidence *spoor_carriers_weigh(spoor_bin_batch batch, const float *migrant,
                                                   spoor_arena *arena);

/* Add that to the counts of an observed batch. `migrant` is its group's, from the first pass. */
void spoor_carriers_count(const spoor_carrier_evidence *evidence, const float *migrant,
                          const spoor_bin_batch *batch);

/* The model that reads such counts. */
spoor_tract_hmm spoor_carriers_hmm(const spoor_tract_hmm *hmm);
