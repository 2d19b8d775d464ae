/* One replicate of the parametric bootstrap: a sweep at a real SNP, with the map, mask, missing
 * calls and sample ages of the data around it, whose trees are then inferred as the real ones are.
 */
#pragma once

#include "infer/strength/tree_source.h"
#include "run/replicates.h"
#include "sim/allele/epochs.h"

typedef struct {
    size_t site;
    double frequency; /* Today. */
    int64_t carriers; /* Among the modern haplotypes; -1 to draw them from the frequency. */
    double dominance;
    spoor_selection_epochs epochs;
} spoor_simulated_snp;

/* Fill empty evidence, which stays so if the allele is hardly ever a polarised SNP. With NULL for
 * that, no trees are inferred. The outcome's `site` is the allele's in the contig, or -1. */
int spoor_simulate_snp(const spoor_tree_source *real, const spoor_simulated_snp *snp,
                       spoor_simulation *simulation, spoor_allele_evidence *evidence_out,
                       spoor_error *error);
