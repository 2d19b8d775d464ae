/* Counting the changes that McDonald and Kreitman's test compares. Alignments and VCFs go through
 * the same rules, which use the allele counts at each base and no phase. */
#pragma once

#include "divergence/codons.h"

/* Each is indexed by whether the change is nonsynonymous. */
typedef struct {
    int64_t fixed[2];
    int64_t polymorphic[2];
    int64_t codons; /* That could be compared. */
} spoor_mk_counts;

/* The polymorphisms in a range of derived frequency. */
typedef struct {
    double frequency; /* Their mean. */
    double polymorphic[2];
} spoor_mk_bin;

typedef struct {
    spoor_code code;
    double least_frequency; /* Rarer alleles go in the bins, and not in the counts. */
    spoor_mk_bin *bins;     /* Of equal width, over all genes so far. */
    size_t num_bins;
} spoor_mk_counter;

/* Copies of T, C, A and G in the ingroup. */
typedef struct {
    uint32_t of_base[4];
} spoor_base_counts;

/* Count one codon. `outgroup` is a sense codon, or SPOOR_NO_CODON. */
void spoor_mk_count_codon(spoor_mk_counter *counter, const spoor_base_counts ingroup[3],
                          unsigned outgroup, spoor_mk_counts *counts);

/* Count an alignment. Of several outgroup codons, the nearest to the ingroup is taken. */
void spoor_mk_count_alignment(spoor_mk_counter *counter, const spoor_codons *codons,
                              const bool *is_outgroup, size_t num_sequences,
                              spoor_mk_counts *counts);
