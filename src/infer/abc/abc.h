/* Approximate Bayesian computation: how strong and how old the sweep at a site is, and whether it
 * began from a new mutation; or any parameters, from a user's own table of simulations. */
#pragma once

#include "infer/training/design.h"
#include "learn/abc/coverage.h"
#include "learn/network/layer.h"

enum {
    SPOOR_SUMMARIES_LEARNED,
    SPOOR_SUMMARIES_RAW
};

typedef struct {
    const char *site;
    int64_t examples, checks;
    double accept;
    int adjustment;
    int summaries; /* SPOOR_SUMMARIES_LEARNED or SPOOR_SUMMARIES_RAW. */
    spoor_strings features;
    const char *reference_path, *observed_path;
    spoor_strings parameters;
    const char *plot_path, *draws_path;
    spoor_design_settings design;
} spoor_abc_settings;

/* What ABC works on, from either source. */
typedef struct {
    spoor_matrix features; /* Of each simulation, and lastly of the data. */
    spoor_shape shape;
    const char *const *names;
    const char *const *labels; /* For the figure. */
    const double **values;     /* Of each parameter, by simulation. */
    size_t num_parameters;
    double familiarity; /* Of the data among the simulations, or NaN. */

    /* From spoor_abc_summarise. */
    size_t first;           /* Earlier simulations trained the summaries. */
    spoor_matrix summaries; /* Of the reference, the checks and the data, in that order. */
    size_t num_checks;
} spoor_abc_table;

/* With partial `steps`, the table stays empty. */
int spoor_abc_simulate(const spoor_abc_settings *settings, uint64_t seed, const spoor_steps *steps,
                       const spoor_log *log, spoor_arena *arena, spoor_abc_table *table_out,
                       spoor_error *error);
int spoor_abc_read(const spoor_abc_settings *settings, uint64_t seed, spoor_arena *arena,
                   spoor_abc_table *table_out, spoor_error *error);

int spoor_abc_summarise(const spoor_abc_settings *settings, uint64_t seed, spoor_arena *arena,
                        spoor_abc_table *table, spoor_error *error);

typedef struct {
    spoor_reference reference;
    bool is_constant; /* In the simulations, so that nothing more is filled. */
    spoor_posterior posterior;
    spoor_abc_check check;
    double fit_p;

    bool is_choice;         /* Between models 0 and 1. */
    double probability;     /* Of model 1, had the table held as many of each. */
    double confusion[2][2]; /* The checks, by their model and the one that is chosen. */
} spoor_abc_estimate;

int spoor_abc_estimate_parameter(const spoor_abc_settings *settings, const spoor_abc_table *table,
                                 size_t parameter, uint64_t seed, spoor_arena *arena,
                                 spoor_abc_estimate *estimate_out, spoor_error *error);
