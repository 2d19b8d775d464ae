/* A trait's SNPs, with what their trees say of their past, and the mean score through time. */
#pragma once

#include "arg/infer.h"
#include "infer/polygenic/matching.h"
#include "ingest/reader.h"
#include "trees/polygenic/dfe.h"
#include "trees/polygenic/trait_tests.h"

/* Points of the history in each interval of the test. */
enum {
    SPOOR_POINTS_PER_INTERVAL = 10,
    SPOOR_MOST_TRAIT_POINTS = SPOOR_POINTS_PER_INTERVAL * SPOOR_MOST_TRAIT_INTERVALS + 1,
};

typedef struct {
    spoor_matching_settings matching;
    int64_t cutoff, num_intervals, num_draws;
    spoor_arg_settings inference;
    bool fits_dfe;
} spoor_trait_settings;

/* Start from the first six fields. */
typedef struct {
    const spoor_trait_settings *settings;
    uint64_t seed;
    const spoor_log *log;
    spoor_table *notes;
    const spoor_steps *steps; /* If they are partial, the loci are too. */
    spoor_gwas gwas;

    spoor_gwas_match *matches; /* By row. */
    spoor_trait_locus *loci;
    size_t num_loci, capacity;
    size_t num_steps;    /* So far. */
    spoor_names contigs; /* In the order of the input. */
    spoor_dated_alleles alleles[SPOOR_NUM_DFE_KINDS];

    double assumed_rate; /* Of mutation, or 0. */
    size_t num_times;
    double times[SPOOR_MOST_TRAIT_POINTS];
    double score[SPOOR_NUM_ESTIMATORS][SPOOR_MOST_TRAIT_POINTS];
    double variance[SPOOR_NUM_ESTIMATORS][SPOOR_MOST_TRAIT_POINTS];
} spoor_trait_loci;

/* Find the GWAS's SNPs in the input, and read their trees. */
int spoor_trait_loci_gather(spoor_trait_loci *all, const spoor_input_settings *input,
                            spoor_error *error);
void spoor_trait_loci_free(spoor_trait_loci *all);
