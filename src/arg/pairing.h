/* Query genomes beside the samples of a genealogy, as one contig. */
#pragma once

#include "model/contig.h"

typedef struct {
    size_t shared;   /* SNPs of the reference at which the queries were genotyped. */
    size_t absent;   /* Those that the queries lack, where their calls count as missing. */
    size_t clashing; /* Those with other alleles in the queries, which count the same. */
    size_t novel;    /* SNPs of the queries alone, where the reference counts as having REF. */
} spoor_pairing_account;

/* Both need haplotypes and labels. The result has the reference's panels, then the queries', over
 * the extent that they share. It borrows the reference's trees, the queries' map and mask, and
 * everyone's names, so free it with spoor_pairing_free, even on failure. */
int spoor_pair_contigs(const spoor_contig *reference, const spoor_contig *queries,
                       spoor_contig *paired_out, spoor_pairing_account *account_out,
                       spoor_error *error);

void spoor_pairing_free(spoor_contig *paired);
