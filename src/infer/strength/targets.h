/* The SNPs that a user asks about, and why some of them can have no answer. */
#pragma once

#include "base/steps.h"
#include "infer/strength/named_snps.h"
#include "ingest/reader.h"
#include "phase/contig.h"

typedef struct {
    spoor_strings sites; /* Each POS, CHROM:POS or an ID. */
    spoor_file at;
    double min_frequency;
    bool region_only;
} spoor_target_settings;

extern const spoor_option spoor_target_options[];

/* The first columns of a table with a row for each SNP. */
#define SPOOR_TARGET_COLUMNS                                            \
    {"chrom", SPOOR_TEXT, "Contig"}, {"pos", SPOOR_INTEGER, "The SNP"}, \
        {"id", SPOOR_TEXT, "Its name"},                                 \
    {                                                                   \
        "freq", SPOOR_REAL, "Frequency of the derived allele"           \
    }

typedef struct {
    const char *chrom;
    int64_t pos;
    const char *id;
    double freq;
} spoor_target_cells;

/* Add `count` rows of a SNP to a table that has `status`. False if memory ran out. */
bool spoor_target_add_rows(spoor_table *table, spoor_target_cells cells, size_t count,
                           const char *status);

/* The usual least frequency. */
#define SPOOR_COMMON_FREQUENCY 0.05

/* The `status` of a row. */
#define SPOOR_STATUS_OK "ok"
#define SPOOR_STATUS_ABSENT "absent"
#define SPOOR_STATUS_FIXED "fixed"
#define SPOOR_STATUS_MISFIT "not_a_clade"

/* Why a SNP of the first panel can have no answer: "absent", "fixed", "unpolarised" or "too_rare".
 * NULL if it can. */
const char *spoor_site_obstacle(const spoor_contig *contig, size_t site, double min_frequency);

/* Reads an input of one population, contig by contig and with labels:
 *
 *     int status = spoor_population_reader_open(&reader, input, region_only, log, error);
 *     while (spoor_population_reader_next(&reader, &status, error)) { status = ...; }
 *     status = spoor_population_reader_close(&reader, status, error);
 */
typedef struct {
    spoor_reader *reader;
    const spoor_log *log;
    spoor_contig contig;
    spoor_phase_account phased;
    size_t num_contigs; /* So far. */
} spoor_population_reader;

/* Unless `region_only`, a contig is whole, and has any regions as its `focus`. */
int spoor_population_reader_open(spoor_population_reader *self, const spoor_input_settings *input,
                                 bool region_only, const spoor_log *log, spoor_error *error);

/* For the contig at hand, if it lacks phase. Shards do this once, through `steps`. */
int spoor_population_reader_phase(spoor_population_reader *self, const spoor_steps *steps,
                                  spoor_error *error);

/* False at the end, or once *status is a failure. */
bool spoor_population_reader_next(spoor_population_reader *self, int *status, spoor_error *error);
int spoor_population_reader_close(spoor_population_reader *self, int status, spoor_error *error);

/* Used in the same way, this gives rows to every SNP that is named or, if none is, to every common
 * one. Start from the first five fields. It must not move. */
typedef struct {
    const spoor_target_settings *settings;
    spoor_table *table; /* Starts with SPOOR_TARGET_COLUMNS, and has `status`. */
    size_t rows_each;
    bool takes_fixed; /* A derived allele that all have, if it is named. */
    const spoor_steps *steps;

    /* The SNPs of the contig at hand that can have an answer, in order, and the first row of each.
     */
    const spoor_contig *contig;
    size_t *sites, *rows;
    size_t count;

    spoor_input_settings input;
    spoor_population_reader reader;
    spoor_named_snps named;
    const char *only_contig; /* NULL once there are several. */
    bool polarised, has_trees;
    spoor_arena arena, of_contig;
} spoor_targets;

int spoor_targets_open(spoor_targets *self, const spoor_input_settings *input, const spoor_log *log,
                       spoor_error *error);

/* Passes over the contigs that have none, and phases the others if need be. */
bool spoor_targets_next(spoor_targets *self, int *status, spoor_error *error);

/* Adds rows for the SNPs that were named and never found. */
int spoor_targets_close(spoor_targets *self, int status, spoor_error *error);
