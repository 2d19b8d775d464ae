#include "commands/snp_results.h"

#include <inttypes.h>
#include <stdio.h>

#include "model/biology.h"
#include "model/findings.h"
#include "model/serialise.h"

#define FIELD(name) offsetof(spoor_result_settings, name)

const spoor_option spoor_result_options[] = {
    {"level", SPOOR_OPTION_REAL, FIELD(level), "P", "0.95", "Of the intervals", .low = 0.5,
     .high = 0.99},
    {"trajectory", SPOOR_OPTION_OUTPUT, FIELD(trajectory_path), "FILE", NULL,
     "Write each allele's frequency through time, with its interval"},
    {"plot", SPOOR_OPTION_OUTPUT, FIELD(plot_path), "FILE", NULL,
     "Draw one SNP's support for s and its trajectory, or s along several: .png, .svg or .pdf"},
    {0},
};

const spoor_column spoor_trajectory_columns[] = {
    {"chrom", SPOOR_TEXT},
    {"pos", SPOOR_INTEGER},
    {"generation"},
    {"mean"},
    {"low"},
    {"high"},
    {"p_absent"},
    {0},
};

int spoor_results_start(spoor_snp_results *results, const spoor_result_settings *settings,
                        spoor_error *error)
{
    *results = (spoor_snp_results){settings, spoor_table_create(spoor_trajectory_columns)};
    return results->trajectories == NULL ? spoor_no_memory(error)
           : settings->plot_path != NULL ? spoor_figure_check_path(settings->plot_path, error)
                                         : SPOOR_OK;
}

int spoor_results_collect(spoor_snp_results *results, spoor_snp_details *details, int status,
                          spoor_error *error)
{
    if (status == SPOOR_OK && details->trajectory != NULL) {
        status = spoor_table_append(results->trajectories, details->trajectory, 0,
                                    details->trajectory->num_rows, error);
    }
    if (results->num_snps++ == 0) {
        results->figure = details->figure;
    } else {
        spoor_figure_free(&details->figure);
    }
    spoor_table_free(details->trajectory);
    *details = (spoor_snp_details){0};
    return status;
}

int spoor_results_save(spoor_snp_results *results, const spoor_table *snps, const char *evidence,
                       const char *label, spoor_error *error)
{
    const spoor_result_settings *settings = results->settings;
    if (settings->trajectory_path != NULL &&
        spoor_table_write(results->trajectories, settings->trajectory_path, error)) {
        return error->status;
    }
    if (settings->plot_path == NULL) {
        return SPOOR_OK;
    }
    if (results->num_snps != 1 || results->figure.first == NULL) {
        spoor_figure_free(&results->figure);
        results->figure = (spoor_figure){0};
        spoor_draw_strengths(snps, evidence, label, &results->figure);
    }
    const spoor_assumption caveat = spoor_say_assumed("Times and s", results->assumed_rate);
    spoor_figure captioned = results->figure;
    captioned.caption = caveat.text;
    return spoor_figure_save(&captioned, settings->plot_path, error);
}

void spoor_results_free(spoor_snp_results *results)
{
    spoor_table_free(results->trajectories);
    spoor_figure_free(&results->figure);
}

void spoor_details_carry(spoor_snp_details *details, const char *chrom, spoor_parcel *parcel)
{
    size_t count = details->trajectory != NULL ? details->trajectory->num_rows : 0;
    spoor_parcel_carry(parcel, &count, sizeof(count));
    if (parcel->unpacking && count > 0) {
        details->trajectory = spoor_table_create(spoor_trajectory_columns);
        parcel->bytes.failed |=
            details->trajectory == NULL || !spoor_table_add_rows(details->trajectory, count);
    }
    for (size_t row = 0; row < count && !parcel->bytes.failed; row++) {
        SPOOR_ROW(spoor_trajectory_row, details->trajectory, row)->chrom = chrom;
        spoor_rows_carry(details->trajectory, row, 1, 1, parcel);
    }
}

void spoor_details_draw_trajectory(spoor_snp_details *details, const spoor_cell *row)
{
    char title[128] = "Trajectory";
    if (row[2].text != NULL) {
        snprintf(title, sizeof(title), "%.100s", row[2].text);
    } else if (row[0].text != NULL) {
        snprintf(title, sizeof(title), "%.100s:%" PRId64, row[0].text, row[1].integer);
    }
    spoor_draw_trajectory(details->trajectory, title, &details->figure);
}
