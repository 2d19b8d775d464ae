/* Statistics of the change in frequency between each replicate's first and last samples. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    double frequency;
    double alleles; /* Of a pool, as many as would give its sampling variance. */
    double reads;   /* Of a pool; otherwise the alleles. */
} spoor_frequency_sample;

typedef struct {
    spoor_frequency_sample before, after;
    double generations;
} spoor_frequency_change;

/* Sums over SNPs and replicates. Start from {0}. */
typedef struct {
    double excess, diversity, generations;
} spoor_temporal_f;

void spoor_temporal_f_add(spoor_temporal_f *sums, const spoor_frequency_change *change);

/* 2 Ne; infinite if no drift shows, and NaN without data. */
double spoor_temporal_f_copies(const spoor_temporal_f *sums);

/* Cochran-Mantel-Haenszel statistics, each chi-squared with one degree of freedom if its model
 * holds. */
typedef struct {
    double classical;
    double with_drift; /* Its variance has drift, and the sampling of individuals into pools. */
} spoor_cmh;

/* With `one_founder`, every change starts from the same sample, whose error counts once. */
spoor_cmh spoor_cmh_test(const spoor_frequency_change *changes, size_t count, double copies,
                         bool one_founder);
