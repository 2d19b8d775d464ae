/* The parametric bootstrap that gives SNPs their calibration curves. SNPs that are alike in
 * frequency, flanks and rates form a class and share them; each of its replicates lies at one of
 * those SNPs. */
#pragma once

#include "base/log.h"
#include "infer/strength/from_haplotypes.h"
#include "infer/strength/tree_source.h"
#include "trees/strength/calibration_curve.h"
#include "trees/strength/chain.h"

/* For one history. Start from {0}. */
typedef struct {
    size_t num_simulations;
    double most_s;
    spoor_chain chain; /* Coarse: a raw estimate need only be made in the same way each time. */
    double size;       /* Of the population, typically. */
    struct spoor_snp_class *classes;
    size_t num_classes, capacity;
    spoor_arena arena;
} spoor_bootstrap;

/* Take the history, epochs and dominance of a chain's plan, unless one was taken. */
int spoor_bootstrap_start(spoor_bootstrap *bootstrap, spoor_chain_plan plan, size_t num_simulations,
                          double most_s, spoor_error *error);

/* Make the curves that some sites of the source's contig lack; or, given `rates`, the neutral
 * scores of their haplotypes. */
int spoor_bootstrap_run(spoor_bootstrap *bootstrap, const spoor_tree_source *source,
                        const spoor_known_rates *rates, const size_t *sites, size_t count,
                        const spoor_log *log, spoor_error *error);

/* An uncalibrated estimate of s, and the curve that calibrates it. */
typedef struct {
    const spoor_calibration_curve *curve;
    double raw; /* NaN if no trajectory fits the trees. */
} spoor_raw_estimate;

/* From the trees of a site that has curves: for one s at all times, and for each epoch's. */
int spoor_bootstrap_measure(const spoor_bootstrap *bootstrap, const spoor_tree_source *source,
                            size_t site, const spoor_allele_evidence *evidence,
                            spoor_raw_estimate *steady_out, spoor_raw_estimate *by_epoch_out,
                            spoor_error *error);

/* The p-value of a site that has neutral scores. */
int spoor_bootstrap_test(const spoor_bootstrap *bootstrap, const spoor_tree_source *source,
                         const spoor_known_rates *rates, size_t site, double *p_value_out,
                         spoor_error *error);

void spoor_bootstrap_free(spoor_bootstrap *bootstrap);
