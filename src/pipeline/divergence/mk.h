/* McDonald-Kreitman tests, from a genome's variants, from alignments or from counts. */
#pragma once

#include "divergence/mk_count.h"
#include "io/reader.h"
#include "pipeline/divergence/gene_table.h"

typedef struct {
    spoor_strings outgroup;
    spoor_file genes; /* A spoor_genes. */
    const char *reference;
    int64_t code;
    double min_frequency;
    bool g_test;
    const char *summary, *plot, *spectrum;
    int64_t bins;
    double fit_low, fit_high;
    double dn, ds;
    spoor_input_settings input;
} spoor_mk_settings;

extern const spoor_option spoor_mk_options[];

/* Gives the table of genes, or for a spectrum the summary, and writes the files that the settings
 * name. The caller frees *table_out, even after a failure. */
int spoor_mk_run(const spoor_mk_settings *settings, uint64_t seed, const spoor_log *log,
                 spoor_table **table_out, spoor_error *error);

/* Its part for a VCF: add a row of counts for each coding gene, with columns for its place. */
int spoor_mk_count_genome(const spoor_mk_settings *settings, spoor_mk_counter *counter,
                          spoor_gene_table *table, spoor_error *error);
