/* The readings of a contig's trees at every SNP and in windows, averaged over draws. */
#pragma once

#include "model/grid.h"
#include "trees/reading.h"

typedef struct {
    spoor_tree_reading tree;
    spoor_snp_reading snp;
} spoor_reading;

/* Sums and their weights, field by field. NaN adds nothing. */
typedef struct {
    spoor_reading sum, weight;
} spoor_reading_sum;

/* Start from {.contig = ...}, and perhaps with windows in order. */
typedef struct {
    const spoor_contig *contig;
    const spoor_window *windows;
    size_t num_windows;

    /* Filled from the first draw: its sites within the contig's callable bases. */
    size_t num_sites;
    spoor_tree_site *sites;
    spoor_reading_sum *at_sites;
    spoor_reading_sum *in_windows; /* The trees' readings, weighted by the bases that they span. */
    spoor_arena arena;
} spoor_tree_survey;

/* Add a draw. One that takes the other allele of a SNP for the ancestral adds only its tree. */
int spoor_tree_survey_add(spoor_tree_survey *survey, const spoor_trees *trees, spoor_error *error);

spoor_reading spoor_reading_mean(const spoor_reading_sum *sum);

/* Whether a site is a SNP that segregates in the population, on average. */
bool spoor_reading_is_snp(const spoor_reading *reading);

/* The SNP in start .. end with the lowest p-value, or `num_sites` if none was tested. */
size_t spoor_tree_survey_best(const spoor_tree_survey *survey, int64_t start, int64_t end);

void spoor_tree_survey_free(spoor_tree_survey *survey);
