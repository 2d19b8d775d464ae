/* A method, described once. Its subcommand, help, manual, library job and place in `scan` all
 * come from this entry. A method opens no file, prints nothing, and cannot tell real data from
 * simulated. docs/architecture.md shows how to add one. */
#pragma once

#include "model/contig.h"
#include "model/option.h"
#include "model/row_counts.h"
#include "model/sfs.h"
#include "model/table.h"

/* What a method needs. The runner checks these and tells the user what is lacking. */
enum {
    SPOOR_NEEDS_HAPLOTYPES = SPOOR_HAPLOTYPES, /* Individual genotypes, phased or not. */
    SPOOR_NEEDS_GENOTYPE_COUNTS = SPOOR_GENOTYPE_COUNTS,
    SPOOR_NEEDS_PHASE = 1 << 2,
    SPOOR_NEEDS_POLARITY = 1 << 3,
    SPOOR_NEEDS_SFS = 1 << 4,    /* The whole genome's spectrum, before any contig is scored. */
    SPOOR_NEEDS_VERSUS = 1 << 5, /* A second panel. */
    SPOOR_NEEDS_THIRD = 1 << 6,  /* A third one. */
    SPOOR_NEEDS_TREES = 1 << 7,
    /* Swapping the first two panels says nothing new, so each pair is run once. */
    SPOOR_SYMMETRIC = 1 << 8,
    /* Genotypes are read if the input has them; `prepare` decides what to do if it has none. */
    SPOOR_MAY_LACK_GENOTYPES = 1 << 9,
    /* A row depends on the rest of its contig, or on all contigs, so --region only chooses rows. */
    SPOOR_NEEDS_WHOLE_CONTIG = 1 << 10,
    SPOOR_NEEDS_WHOLE_INPUT = 1 << 11,
    /* The second panel is the focal one's sister and the third a donor. The population of the
     * option `outgroup`, if that is given, is a fourth. */
    SPOOR_NEEDS_TRIO = 1 << 14,
    /* It takes likelihoods and pools, and then finds their cells in the contigs. */
    SPOOR_TAKES_READS = 1 << 13,
};

/* What is known of the data before any contig is scored. */
typedef struct {
    const spoor_sfs *sfs;    /* Of the focal population, with SPOOR_NEEDS_SFS. */
    uint32_t num_haplotypes; /* Of the focal population, on the first contig. */
    size_t num_panels;       /* The focal population and those contrasted with it. */
    bool polarised;
    bool phased;
    bool has_genotypes; /* The data are calls. */
    uint64_t seed;
    spoor_data_kind kind;
    bool pseudo_haploid;
    /* With reads, those of the first three panels. `sfs` then has the SNPs that are expected. */
    const struct spoor_count_prior *priors[3];
} spoor_study;

/* The kinds of selection; a signal may speak for several. */
enum {
    SPOOR_SWEEP = 1 << 0,
    SPOOR_PARTIAL_SWEEP = 1 << 1,
    SPOOR_BALANCING = 1 << 2,
    SPOOR_DIFFERENTIATION = 1 << 3,
};

typedef enum {
    SPOOR_HIGH,
    SPOOR_LOW,
    SPOOR_EITHER
} spoor_tail;

/* A column that is evidence of selection. A list ends with one that has no column. */
typedef struct {
    const char *column;
    const char *label; /* For figures and the `evidence` of a region. */
    spoor_tail tail;
    unsigned kinds;
} spoor_signal;

/* A raw score that becomes a z-score over the whole genome, within bins of allele frequency. */
typedef struct {
    const char *raw;
    const char *z;
    const char *frequency; /* NULL for one bin. */
    /* Optional: the number of bins that the user asked for, or 0. */
    size_t (*chosen_bins)(const void *plan);
} spoor_standardisation;

typedef struct spoor_method {
    const char *name;
    const char *summary;     /* One line, for the list of commands. */
    const char *description; /* Paragraphs, for the help and the manual. */
    const char *example;     /* Command lines. */

    const spoor_option *options;
    size_t settings_size;

    /* The columns after `chrom`, which the runner adds. Rows are placed by an integer `pos`,
     * or else by `start` and `end`. */
    const spoor_column *columns;
    const spoor_signal *signals;
    spoor_standardisation standardisation;

    unsigned needs;
    /* Optional: check the settings against each other before any input is read, and adjust
     * *needs to them. `num_panels` is how many populations are on offer to one run. */
    int (*check)(const void *settings, size_t num_panels, unsigned *needs, spoor_error *error);

    /* Optional: work that is done once, such as tables. `columns` is an empty table that holds
     * the list above and may be added to. Settings outlive the plan. Without this step the plan
     * is the settings. */
    int (*prepare)(const void *settings, const spoor_study *study, spoor_table *columns,
                   void **plan_out, spoor_error *error);

    /* Add a contig's rows, in order of position. May run on many contigs at once, so it leaves
     * the plan alone. With a row for each SNP, it calls spoor_table_pass_on now and then. NULL for
     * a method that reports on the SFS only. */
    int (*score)(const void *plan, const spoor_contig *contig, spoor_table *rows,
                 spoor_error *error);

    /* Optional: once every contig is scored, leave notes on how it went, or fail. */
    int (*conclude)(const void *plan, const spoor_row_counts *counts, spoor_table *notes,
                    spoor_error *error);

    /* Optional: the last word on the whole genome's rows, which have gained `chrom`. They must then
     * all be in memory, so this is for methods with few. */
    int (*finish)(const void *plan, spoor_table *rows, spoor_error *error);

    /* Frees a plan; `prepare` frees its own if it fails. */
    void (*release)(void *plan);
} spoor_method;
