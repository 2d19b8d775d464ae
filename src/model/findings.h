/* All that a scan found, as tables and a record of the run. `scan` fills it, a scan directory
 * stores it, and the report is drawn from nothing else. docs/report.md explains each column. */
#pragma once

#include <jansson.h>

#include "model/table.h"

/* The `format_version` of run.json. */
#define SPOOR_FINDINGS_VERSION 1

typedef enum {
    SPOOR_FOUND_REGIONS,
    SPOOR_FOUND_WINDOWS,
    /* The rest are details, and any may have no rows. */
    SPOOR_FOUND_SIGNALS,
    SPOOR_FOUND_CONTIGS,
    SPOOR_FOUND_METHODS,
    SPOOR_FOUND_ACCOUNT,
    SPOOR_FOUND_GENES,
    SPOOR_FOUND_HAPLOTYPES,
    SPOOR_FOUND_TREES,
    SPOOR_FOUND_STRENGTHS,
    SPOOR_FOUND_VARIANTS,
    SPOOR_FOUND_RECOMBINATION,
    SPOOR_FOUND_LINKED_SELECTION,
    SPOOR_FOUND_RATES,
    SPOOR_FOUND_SETS,
    SPOOR_FOUND_HISTORY,
    SPOOR_FOUND_FIT,
    SPOOR_FOUND_QQ,
    SPOOR_FOUND_CONTROL,
    SPOOR_FOUND_POWER,
    SPOOR_FOUND_THRESHOLDS,
    SPOOR_FOUND_SAMPLES,
    SPOOR_FOUND_FLAGGED,
    SPOOR_FOUND_POPULATIONS,
    SPOOR_FOUND_MEMBERS,
    SPOOR_NUM_FOUND
} spoor_found;

/* The report gives this many of the best regions a section each, so only they need details. */
#define SPOOR_DETAILED_REGIONS 10

/* The rows of each table. A table's cells start with these fields, in this order, and further
 * columns may follow. A `population` is NULL when none were named. A `kind` or `type` is one of
 * spoor_kind_names. */
#define SPOOR_CELLS __attribute__((may_alias))

typedef struct SPOOR_CELLS {
    int64_t rank; /* From 1, in order. */
    const char *chrom;
    int64_t start, end, peak;
    const char *type;
    double p_value, q_value;
    const char *significant; /* "yes", "no" or NULL. */
    const char *evidence;    /* Such as "clr=25.1,ihs=3.2", by the signals' columns. */
    double score;
    const char *population;
    const char *genes;       /* Separated by commas. */
    const char *flags;       /* Likewise. Scans of 0.2.0 lack the columns from here on. */
    const char *selected_in; /* Likewise: in a comparison, the populations that lost diversity. */
    /* From fine-mapping, which only sweeps get; else NA. */
    int64_t peak_low, peak_high, best_snp;
    double p_missing, s, s_low, s_high, age, age_low, age_high;
} spoor_region_row;

/* The one position by which a region is shown. */
static inline int64_t spoor_region_site(const spoor_region_row *region)
{
    return region->best_snp != SPOOR_NA_INTEGER ? region->best_snp : region->peak;
}

/* Then a real column for each signal, for `records` and `depth`, and score_KIND for each kind,
 * where high is evidence. The windows of one population on one contig are consecutive rows, in
 * order of position. */
typedef struct SPOOR_CELLS {
    const char *chrom;
    int64_t start, end;
    const char *population;
    int64_t callable;
} spoor_window_row;

typedef struct SPOOR_CELLS {
    const char *column, *label;
    const char *tail;  /* "high", "low" or "either". */
    const char *kinds; /* Separated by commas. */
    const char *method;
} spoor_signal_row;

typedef struct SPOOR_CELLS {
    const char *chrom;
    int64_t start, end;
} spoor_contig_row;

typedef struct SPOOR_CELLS {
    const char *method, *population;
    const char *status; /* "ran" or "left out". */
    const char *reason;
} spoor_method_row;

typedef struct SPOOR_CELLS {
    const char *fate;
    int64_t records;
} spoor_account_row;

/* All that were scanned. Where run.json has no `all_genes`, as before 0.4.0, only those within
 * spoor_region_view of a detailed region. */
typedef struct SPOOR_CELLS {
    const char *chrom;
    int64_t start, end;
    const char *strand, *name;
} spoor_gene_row;

/* A region's SNPs are consecutive rows, in order of position; a few hundred make a picture. */
typedef struct SPOOR_CELLS {
    int64_t rank, pos;
    /* For each haplotype 0, 1 (derived or ALT) or a dot. Without phase, for each individual
     * 0, h (heterozygous), 1 or a dot. */
    const char *alleles;
} spoor_haplotype_row;

/* The nodes of the tree at `pos` are consecutive rows, numbered from 0 within each rank. */
typedef struct SPOOR_CELLS {
    int64_t rank, pos, node;
    int64_t parent; /* -1 for a root. */
    double time;
    int64_t carrier; /* 1 if the node has the derived allele, else 0. */
} spoor_node_row;

/* Whose a letter of a region's haplotypes is, or a tip of its tree. Each figure's rows are
 * consecutive and in order. */
typedef struct SPOOR_CELLS {
    int64_t rank;
    const char *figure; /* "haplotypes" or "tree". */
    int64_t index;      /* Of the letter or the node, from 0. */
    const char *sample, *population;
} spoor_member_row;

/* A step along a region. A population's are consecutive rows, and all have the same. */
typedef struct SPOOR_CELLS {
    int64_t rank;
    const char *population;
    int64_t start, end;
    double fst; /* Against all the others together. */
    double pi;
    double homozygosity; /* H12 or, without phase, G12. */
} spoor_population_row;

typedef struct SPOOR_CELLS {
    int64_t rank, pos;
    double s, s_low, s_high;
} spoor_strength_row;

/* A SNP that may have caused a region's sweep. A region's are consecutive, in order of position. */
typedef struct SPOOR_CELLS {
    int64_t rank, pos;
    double freq, probability;
    const char *credible; /* "yes" or "no". */
} spoor_variant_row;

/* Mean diversity in a bin of recombination rate, both per bp, and its interval. In order of
 * rate. */
typedef struct SPOOR_CELLS {
    double rate, diversity, low, high;
} spoor_recombination_row;

/* Innan and Stephan's test, on the `blocks` of low recombination, which keep this `share` of
 * diversity: the slope of ln(diversity) on ln(rate), and its p-value against 1. */
typedef struct SPOOR_CELLS {
    int64_t blocks;
    double share, slope, low, high, p_value;
    /* "hitchhiking", "background_selection", "undecided", or NULL without a test. */
    const char *reading;
} spoor_linked_selection_row;

/* A window's rate of recombination per bp and its B, each NaN if no map of it was given. A contig's
 * windows are consecutive rows, in order. */
typedef struct SPOOR_CELLS {
    const char *chrom;
    int64_t start, end;
    double rate, b;
} spoor_rate_row;

/* A set of genes, and how many of the tested `regions` touch it. In order of p-value. The control
 * is the same test with the regions moved to like places. */
typedef struct SPOOR_CELLS {
    const char *set;
    int64_t genes, regions, observed;
    double expected, ratio, p_value, q_value, control_p_value, control_q_value;
    const char *hits; /* The genes that are touched, separated by commas. */
} spoor_set_row;

extern const spoor_column spoor_set_columns[];

/* `size` holds from `generation` back to that of the population's next row. */
typedef struct SPOOR_CELLS {
    const char *population;
    double generation, size;
} spoor_history_row;

/* By `panel`, x is: for "diversity" and "homozygosity", a quantile of windows, from 0 to 1; for
 * "spectrum", an allele count; for "ld", a distance in bp. */
typedef struct SPOOR_CELLS {
    const char *population, *panel;
    double x, observed, simulated, low, high;
} spoor_fit_row;

/* Both as -log10 p. */
typedef struct SPOOR_CELLS {
    const char *population, *kind;
    double expected, observed;
} spoor_qq_row;

typedef struct SPOOR_CELLS {
    const char *population;
    int64_t genome, regions_called;
} spoor_control_row;

/* `age` is in generations since the sweep ended, or the balance began. */
typedef struct SPOOR_CELLS {
    const char *population, *kind;
    double s, age, power;
} spoor_power_row;

/* The score from which a region is significant. */
typedef struct SPOOR_CELLS {
    const char *population, *kind;
    double score;
} spoor_threshold_row;

/* It comes first, and then its group, so that the table serves as --pops. */
typedef struct SPOOR_CELLS {
    const char *sample, *group, *scanned_in;
    const char *status; /* "used", or why it was left out. */
    const char *relative;
    double relatedness, inbreeding;
} spoor_sample_row;

/* A stretch that was taken out of the callable bases of every population, or one's inversion. */
typedef struct SPOOR_CELLS {
    const char *chrom;
    int64_t start, end;
    const char *population, *flags;
} spoor_flagged_row;

typedef struct {
    spoor_table *tables[SPOOR_NUM_FOUND];
    /* run.json. The report reads version, command, seed, verdict {given, reason, fdr} and
     * inputs [{path, and any others}], and lists whatever else it finds. */
    json_t *run;
} spoor_findings;

/* Row `index` of a table, as one of the structs above. */
#define SPOOR_ROW(type, table, index) ((type *) spoor_table_row((table), (index)))

/* Add a row of NA, as one of those structs; NULL if memory ran out. */
#define SPOOR_ADD_ROW(type, table) ((type *) spoor_table_add_rows((table), 1))

/* In the order of the bits SPOOR_SWEEP .. SPOOR_DIFFERENTIATION. */
#define SPOOR_NUM_KINDS 4
extern const char *const spoor_kind_names[SPOOR_NUM_KINDS];

/* A table's file within a scan directory, and its fixed columns. */
typedef struct {
    const char *file;
    const spoor_column *columns;
} spoor_found_layout;

extern const spoor_found_layout spoor_found_layouts[SPOOR_NUM_FOUND];

/* Every table with its fixed columns and no rows, and a `run` with only its format_version. */
int spoor_findings_init(spoor_findings *findings, spoor_error *error);

/* Safe on a zeroed or half-built one. */
void spoor_findings_free(spoor_findings *findings);

/* The stretch that a region's figure shows, before it is cut to the contig. */
void spoor_region_view(const spoor_region_row *region, int64_t *start_out, int64_t *end_out);
