/* What `clues` and `sia` give beside their rows: trajectories and a figure. */
#pragma once

#include "base/steps.h"
#include "model/option.h"
#include "report/strength_plot.h"

typedef struct {
    double level;
    const char *trajectory_path;
    const char *plot_path;
} spoor_result_settings;

extern const spoor_option spoor_result_options[];

typedef struct __attribute__((may_alias)) {
    const char *chrom;
    int64_t pos;
    double generation, mean, low, high, p_absent;
} spoor_trajectory_row;

extern const spoor_column spoor_trajectory_columns[];

/* What is kept of one SNP while others are at work. Start from {0}. */
typedef struct {
    spoor_table *trajectory; /* NULL if none was asked for. */
    spoor_figure figure;
} spoor_snp_details;

typedef struct {
    const spoor_result_settings *settings;
    spoor_table *trajectories;
    spoor_figure figure; /* Of the first SNP. */
    size_t num_snps;
    double assumed_rate; /* Of mutation, or 0. */
} spoor_snp_results;

/* Free the results even on failure. */
int spoor_results_start(spoor_snp_results *results, const spoor_result_settings *settings,
                        spoor_error *error);

/* Whether the next of `count` SNPs may be the only one, and so need a figure of its own. */
static inline bool spoor_results_want_figure(const spoor_snp_results *results, size_t count)
{
    return results->settings->plot_path != NULL && results->num_snps + count == 1;
}

/* Take over a SNP's details, unless `status` is a failure; they are freed in any case. */
int spoor_results_collect(spoor_snp_results *results, spoor_snp_details *details, int status,
                          spoor_error *error);

/* Write the files. Several SNPs are drawn from their rows, with the named column as evidence. */
int spoor_results_save(spoor_snp_results *results, const spoor_table *snps, const char *evidence,
                       const char *label, spoor_error *error);

void spoor_results_free(spoor_snp_results *results);

/* Its trajectory, as part of a step. Borrows `chrom`. */
void spoor_details_carry(spoor_snp_details *details, const char *chrom, spoor_parcel *parcel);

/* Draw a SNP's trajectory under its name, from the first cells of its row. */
void spoor_details_draw_trajectory(spoor_snp_details *details, const spoor_cell *row);
