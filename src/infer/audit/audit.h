/* How a model, or any method, fares under conditions that it was not made for. */
#pragma once

#include "infer/training/training_set.h"
#include "learn/evaluation.h"

typedef struct {
    spoor_file model;
    spoor_strings methods, stresses, classes;
    int64_t examples;
    double false_positive_rate;
    int figure_format;
    spoor_example_files files;
    spoor_design_settings design;
} spoor_audit_settings;

typedef enum {
    SPOOR_AUDIT_SUMMARY,
    SPOOR_AUDIT_CONFUSION,
    SPOOR_AUDIT_POWER,
    SPOOR_AUDIT_THRESHOLDS,
    SPOOR_AUDIT_AGREEMENT,
    SPOOR_AUDIT_CLUSTERS,
    SPOOR_NUM_AUDIT_TABLES
} spoor_audit_table;

extern const char *const spoor_audit_table_names[SPOOR_NUM_AUDIT_TABLES];
extern const spoor_column spoor_audit_columns[]; /* Of the summary. */

/* What can be drawn of one predictor under one stress. */
typedef struct spoor_audit_panel {
    char title[96];
    spoor_confusion confusion;
    double *scores[2]; /* Of the neutral and of the selected examples, sorted. */
    size_t sizes[2];
    struct spoor_audit_panel *next;
} spoor_audit_panel;

enum {
    SPOOR_PROBABILITY_BINS = 10
};

/* Running out of memory is sticky, in the arena. */
typedef struct {
    spoor_table *tables[SPOOR_NUM_AUDIT_TABLES];
    spoor_audit_panel *panels, *last_panel;
    /* By bin of p_sweep, its mean and the share of sweeps, if there is a table of thresholds. */
    double claimed[SPOOR_PROBABILITY_BINS], found[SPOOR_PROBABILITY_BINS];
    spoor_arena arena;
} spoor_audit_results;

int spoor_audit_check(const spoor_audit_settings *settings, spoor_error *error);

/* Only `in_full` are a classifier's calls on the input audited too. Start the results from {0}, and
 * free them even if this fails. */
int spoor_audit_run(const spoor_audit_settings *settings, uint64_t seed, const spoor_steps *steps,
                    const spoor_log *log, bool in_full, spoor_audit_results *results,
                    spoor_error *error);
void spoor_audit_results_free(spoor_audit_results *results);
