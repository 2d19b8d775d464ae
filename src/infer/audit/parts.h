/* The parts of an audit. */
#pragma once

#include "infer/audit/audit.h"
#include "infer/classifier/window_classifier.h"

/* A design that differs from the trained one in one way. */
typedef struct {
    const char *name;
    const char *demes; /* For N = 10,000, with the sampled deme first; NULL keeps the history. */
    bool keeps_size;   /* Otherwise it is scaled to give the trained diversity. */
    double mutation, recombination; /* Factors on the rates; 0 for 1. */
    double mispolarised;
    bool weakens, ages; /* s, or the sweeps' age, is moved just beyond its prior. */
    bool cuts;          /* The contig ends at the middle window. */
    bool has_background;
    bool lacks_input; /* Without the input's masks, maps and missing calls. */
    bool has_recurrent_sweeps, has_conversion;
    spoor_roughness roughness;
    spoor_call_errors errors;
    double merger_rate;
    double discovery_panel; /* Only SNPs that vary among so many haplotypes are typed. */
    double sparse_lost;     /* The share of the middle window's SNPs that are lost, with no mask. */
    bool has_paralogue;     /* In the middle window. */
} spoor_stress;

/* Its examples cannot have a sweep or a balance of their own. */
static inline bool spoor_stress_is_neutral(const spoor_stress *stress)
{
    return stress->has_background || stress->has_recurrent_sweeps || stress->merger_rate > 0;
}

/* NULL past the last. The first changes nothing. */
const spoor_stress *spoor_stress_at(size_t index);

/* Alter a copy of a design. It borrows *history_out, which the caller frees even if this fails. */
int spoor_stress_apply(const spoor_stress *stress, spoor_design *design,
                       spoor_demography *history_out, spoor_error *error);

/* As spoor_example_simulate, in a design that the stress was applied to. */
int spoor_stress_simulate(const spoor_stress *stress, const spoor_design *design,
                          spoor_example *example, spoor_simulation *simulation, spoor_error *error);

/* A method of `scan` as a predictor: its strongest evidence in the middle window, called if it is
 * beyond all but `false_positive_rate` of `count` neutral examples. Borrows `name` and `design`. */
int spoor_method_predictor(const char *const *name, const spoor_design *design, size_t count,
                           double false_positive_rate, uint64_t seed,
                           spoor_predictor *predictor_out, spoor_error *error);

/* What one predictor made of one stress's examples. */
typedef struct {
    const char *predictor, *stress;
    const spoor_truths *truths;
    const spoor_prediction *predictions;
    size_t count;
    bool is_classifier; /* Its likeliest class means something, and its score is a probability. */
    bool is_baseline;
    unsigned calls; /* A bit for each call that it can make. */
} spoor_evaluation;

int spoor_audit_results_start(spoor_audit_results *results, spoor_error *error);
void spoor_audit_results_add(spoor_audit_results *results, const spoor_evaluation *evaluation);

/* A new row of a table; NULL if memory ran out. */
spoor_cell *spoor_audit_results_row(spoor_audit_results *results, spoor_audit_table table);

/* Set a classifier's calls on a design's real data against the scans that need no training, against
 * missingness and recombination, and against clusters of the features. */
int spoor_audit_data(const spoor_window_classifier *classifier, const spoor_design *design,
                     uint64_t seed, spoor_audit_results *results, spoor_error *error);
