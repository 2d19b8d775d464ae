/* Small random contigs with shared haplotypes. */
#pragma once

#include "base/random.h"
#include "model/contig.h"
#include "support/test.h"

typedef struct {
    uint32_t num_individuals[2]; /* No second panel if its count is 0. */
    uint32_t ploidy;
    size_t num_sites;
    uint32_t num_founders; /* Each haplotype copies one of these, */
    double switch_rate;    /* and at each site may change to another. */
    double singleton_share;
} test_mosaic;

/* Polarised and phased, with uneven gaps and an uneven map. The caller frees it. */
spoor_contig test_mosaic_contig(const test_mosaic *mosaic, spoor_random *random);

/* Make one call missing, leaving the counts to spoor_contig_recount. */
void test_drop_call(spoor_contig *contig, size_t panel, size_t site, uint32_t slot);
