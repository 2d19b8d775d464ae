/* A bounded number of common SNPs from the whole input. A hash of its place decides whether a SNP
 * is taken, so the order of the contigs does not. */
#pragma once

#include "base/memory.h"
#include "ingest/genotypes.h"

enum {
    SPOOR_MOST_SEGMENTS = 16
};

typedef struct {
    const char *contig;
    int64_t position;
    double morgans;
    uint64_t hash;
    uint32_t ploidy; /* Of the panel on that contig. */
    bool sex_linked;
    size_t row;
} spoor_thinned_snp;

/* Start from {0}. */
typedef struct {
    uint32_t num_individuals;
    size_t words_per_snp;
    unsigned halvings; /* So many leading bits of a hash must be zero. */
    size_t count;
    spoor_thinned_snp *snps;
    spoor_genotype_word *rows;
    /* Of the whole input: the common SNPs, and each individual's dosage of the minor alleles of the
     * others. Most of what sets a lone migrant apart is in those. */
    uint64_t num_common;
    uint64_t *rare_dosage;
    spoor_scratch scratch; /* Of `rows`. */
    spoor_arena arena;
} spoor_thinned;

/* The same genotypes by individual. SNPs are in the order of the genome, with contigs by name.
 * Individuals are in an order that their genotypes decide, which is as good as random. */
typedef struct {
    uint32_t num_individuals;
    uint32_t *panel_index; /* Of each. */
    uint32_t ploidy;       /* 0 if individuals differ. */
    size_t num_snps;
    spoor_thinned_snp *snps;
    size_t num_words;
    spoor_genotype_word *rows;
    spoor_scratch scratch; /* Of `rows`. */
    double *mean_distance; /* By word: spoor_squared_distance of a random pair, for each SNP. */
    double *rare_alleles;  /* By individual: those that a haplotype has for each common SNP. */

    /* Runs of words that are inherited more or less independently. */
    size_t num_segments;
    size_t segment_start[SPOOR_MOST_SEGMENTS + 1];
} spoor_dosage_matrix;

/* Every panel must have the same individuals, and at least one. */
int spoor_thinned_add(spoor_thinned *thinned, const spoor_contig *contig, const spoor_panel *panel,
                      spoor_error *error);

/* `names` orders individuals whose genotypes are the same, and may be empty. The matrix is in
 * `arena` and its own `scratch`, which the caller frees even if this fails. */
int spoor_thinned_matrix(const spoor_thinned *thinned, const spoor_names *names, spoor_arena *arena,
                         spoor_dosage_matrix *matrix_out, spoor_error *error);

static inline spoor_genotype_word *spoor_thinned_row(const spoor_thinned *thinned, size_t row)
{
    return thinned->rows + row * thinned->words_per_snp;
}

static inline spoor_genotype_word *spoor_individual_row(const spoor_dosage_matrix *matrix,
                                                        uint32_t individual)
{
    return matrix->rows + individual * matrix->num_words;
}

/* Compare two individuals over the words from .. to - 1. */
static inline spoor_genotype_pair_counts
spoor_compare_individuals(const spoor_dosage_matrix *matrix, uint32_t first, uint32_t second,
                          size_t from, size_t to)
{
    return SPOOR_KERNEL(spoor_compare_genotypes)(spoor_individual_row(matrix, first) + from,
                                                 spoor_individual_row(matrix, second) + from,
                                                 to - from);
}
