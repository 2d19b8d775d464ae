/* From the evidence on an allele to its selection coefficient, with an interval and a p-value. */
#pragma once

#include "infer/strength/bootstrap.h"
#include "trees/strength/posterior.h"

typedef struct {
    int64_t cutoff;
    spoor_strings breaks;
    double dominance;
    double most_s;
    int64_t num_bins;
    int64_t num_draws;
    int64_t num_simulations;
} spoor_strength_settings;

extern const spoor_option spoor_strength_options[];

int spoor_strength_check(const spoor_strength_settings *settings, spoor_error *error);

/* Start from the first two fields. */
typedef struct {
    const spoor_strength_settings *settings;
    double level; /* Of the intervals. */

    const spoor_tree_source *source;
    bool inferred, calibrated;
    bool by_haplotypes; /* They, and not the trees, give the calibrated s. */
    spoor_known_rates rates;
    spoor_chain chain;
    spoor_bootstrap bootstrap;
} spoor_strength_model;

/* Get ready for evidence that is given outright. */
int spoor_strength_model_lay(spoor_strength_model *model, const spoor_demography *history,
                             const char *population, spoor_error *error);

/* Or for some sites of a source, which is borrowed and gets its draws and reach; if their trees are
 * to be inferred, this runs the bootstrap. Other contigs of the same history may follow. */
int spoor_strength_model_prepare(spoor_strength_model *model, spoor_tree_source *source,
                                 const size_t *sites, size_t count, const spoor_log *log,
                                 spoor_error *error);

/* Keeps the first two fields. */
void spoor_strength_model_free(spoor_strength_model *model);

/* It points into itself, so it is never copied. */
typedef struct {
    spoor_allele_evidence evidence; /* Borrows the trees and calls. */
    spoor_likelihood likelihood;
    spoor_strength_fit fit;
    double p_value;
    /* NULL, "collapsed", "uncalibrated", "at_bound", or "impossible", which has no numbers. */
    const char *doubt;

    /* Ancient genotypes alone, which need no calibration. */
    spoor_allele_evidence calls;
    spoor_likelihood of_calls;
} spoor_strength_estimate;

/* The status of a SNP whose evidence can give no estimate; else NULL. */
const char *spoor_strength_obstacle(const spoor_strength_model *model,
                                    const spoor_allele_evidence *evidence, size_t site);

/* Borrows `evidence`. Free the estimate even on failure. Thread-safe. */
int spoor_estimate_strength(const spoor_strength_model *model,
                            const spoor_allele_evidence *evidence, size_t site,
                            spoor_strength_estimate *estimate_out, spoor_error *error);

/* The log likelihood ratio, or under calibration what stands for it, at `count` values of one
 * epoch's s, somewhat beyond its interval. */
void spoor_strength_profile(const spoor_strength_model *model, spoor_strength_estimate *estimate,
                            size_t epoch, size_t count, double *s_out, double *support_out);

/* The posterior of the frequency through time. */
int spoor_strength_trajectory(const spoor_strength_model *model, spoor_strength_estimate *estimate,
                              spoor_frequency_posterior *posterior, spoor_error *error);

void spoor_strength_estimate_free(spoor_strength_estimate *estimate);

/* The standard errors that an interval of this level spans each way. */
double spoor_level_deviates(double level);
