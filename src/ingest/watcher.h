/* The reads of each sample, record by record, for a job that cannot hold them all. */
#pragma once

#include "model/reads/cells.h"

/* `meet` is called on one thread, in the order of the file, for each SNP of likelihoods or pools,
 * just after it has become the last site of the contig that is being built. That has its position,
 * flags, any labels and its `data`; `cells` has one for each sample of the file, with the ancestral
 * allele first. The finished contig lacks the SNPs that turn out to share a position or to lie in a
 * poorly called stretch, and has sorted any that came late. */
typedef struct {
    int (*meet)(void *context, const spoor_contig *contig, const void *cells, spoor_error *error);
    void *context;
} spoor_cell_watcher;
