/* The SNPs of dated samples, read once and kept in a spool. */
#pragma once

#include "infer/strength/named_snps.h"
#include "ingest/reader.h"
#include "methods/series/timeline.h"
#include "model/dates.h"
#include "model/findings.h"
#include "store/contig_store.h"

typedef struct {
    spoor_input_settings input;
    spoor_strings sources;     /* Populations of migrants, whose samples need no dates. */
    spoor_strings sites;       /* Each POS, CHROM:POS or an ID. */
    const spoor_table *listed; /* NULL, or more of them as rows of contig and position. */
    spoor_file dates;
    double generation_time;
    double least_frequency;
    /* Give each sample its age as its time. Where the table has ages, those that it does not list
     * live today, and are one nameless sample; otherwise its last date is today. A named SNP may
     * then be absent. */
    bool counts_from_present;
} spoor_series_request;

typedef struct {
    uint32_t contig, site;
} spoor_series_snp;

typedef struct {
    spoor_series_snp *items;
    size_t count, capacity;
} spoor_series_snps;

typedef struct SPOOR_CELLS {
    const char *chrom;
    int64_t pos;
    const char *id, *allele;
    double freq, called, log_lr, p_value, s, s_low, s_high;
    const char *status;
} spoor_series_row;

extern const spoor_column spoor_series_columns[];

typedef struct {
    const uint32_t *sample_of; /* For the members of the series' panels, one panel after another. */
    const size_t *cells_of;    /* With reads, by site: where its cells lie in their spool. */
} spoor_series_layout;

/* Its individuals or pools. */
static inline uint32_t spoor_panel_members(const spoor_panel *panel)
{
    return panel->samples != NULL ? panel->num_samples : panel->num_individuals;
}

typedef struct {
    const spoor_dates *dates;
    spoor_contig_store store;
    size_t num_panels, num_sources; /* The panels of sources follow those of the series. */
    spoor_series_layout *layouts;   /* By contig. */
    size_t layout_capacity;
    spoor_data kind;
    spoor_spool cells; /* With reads. */

    spoor_names names;           /* Of the samples. */
    spoor_timed_sample *samples; /* Their `alleles` are for the caller to fill. */
    bool *is_single;             /* See ingest/single_alleles.h. */
    size_t num_single;
    double *pool_sizes;
    double first_date, generation; /* In the unit of the dates. */

    bool is_cut; /* Only some regions were read. */
    spoor_named_snps named;
    spoor_series_snps varying; /* In order. */
    spoor_series_snps tested;  /* Those of them that have a row. */
    spoor_arena arena;
} spoor_series_data;

/* Adds a row to an empty table of spoor_series_columns for each SNP that is to be tested. With
 * `reads_all`, --region only chooses those. Free the data even if this fails. */
int spoor_series_read(const spoor_series_request *request, bool reads_all, const spoor_log *log,
                      spoor_table *table, spoor_series_data *data_out, spoor_error *error);

/* The date of a time, as the table of dates would give it. */
static inline double spoor_series_date(const spoor_series_data *data, double time)
{
    return (data->first_date + time * data->generation) * (data->dates->counts_back ? -1 : 1) + 0.0;
}

void spoor_series_data_free(spoor_series_data *data);
