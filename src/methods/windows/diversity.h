/* Estimators of theta and tests of neutrality, from allele counts. Every site is weighed by its
 * own number of calls. */
#pragma once

#include "model/grid.h"

/* Constants of a sample of n haplotypes. */
typedef struct {
    double per_pair;    /* 2 / (n (n - 1)) */
    double per_other;   /* 1 / (n - 1) */
    double per_call;    /* 1 / n */
    double per_length;  /* 1 / a_n */
    double harmonic;    /* a_n */
    double harmonic_sq; /* b_n */
} spoor_sample_size;

/* Fill sizes[0 .. count - 1]. What is undefined for n below 2 is 0. */
void spoor_sample_sizes_fill(spoor_sample_size *sizes, size_t count);

/* Sums over the segregating sites of a window. */
typedef struct {
    uint64_t sites;
    double mutations; /* More than `sites` where some have three or four alleles. */
    uint64_t calls;
    double pi;
    double theta_w;
    double theta_singletons; /* From derived ones if unfolded, and else from all. */
    double theta_l;          /* Only if unfolded, as is `mfdm_p`. */
    double mfdm_p;
} spoor_diversity;

/* The multi-allelic sites of a window. */
void spoor_multiallelic_range(const spoor_contig *contig, const spoor_window *window,
                              size_t *first_out, size_t *end_out);

/* The number of calls at a multi-allelic site, and the pairs of them that differ. */
uint32_t spoor_allele_calls(const spoor_allele_counts *counts);
double spoor_unlike_pairs(const spoor_allele_counts *first, const spoor_allele_counts *second);

/* `sizes` runs to two more than the panel's haplotypes. The unfolded sums are of the polarised
 * biallelic sites alone. */
spoor_diversity spoor_sum_folded(const spoor_sample_size *sizes, const spoor_contig *contig,
                                 const spoor_panel *panel, const spoor_window *window);
spoor_diversity spoor_sum_unfolded(const spoor_sample_size *sizes, const spoor_contig *contig,
                                   const spoor_panel *panel, const spoor_window *window);

/* Set the tests that are defined among `values`, which is indexed by spoor_statistic. */
void spoor_test_folded(const spoor_sample_size *sizes, const spoor_diversity *sums, double *values);
void spoor_test_unfolded(const spoor_sample_size *sizes, const spoor_diversity *sums,
                         double *values);
