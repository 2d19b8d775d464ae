/* Whether regions touch a set of genes more often than they do when moved to like places. */
#pragma once

#include "infer/enrich/survey.h"
#include "io/gene_sets_file.h"
#include "model/option.h"

typedef struct {
    int64_t num_draws;
    int64_t flank;
    int64_t gap; /* Negative for the regions' median width. */
} spoor_enrichment_settings;

/* spoor_options_reset gives the defaults. */
extern const spoor_option spoor_enrichment_options[];

/* Add a spoor_set_row for each set that has a gene in the callable genome, and notes. `genes` may
 * be NULL if the sets are of features. */
int spoor_test_enrichment(const spoor_enrichment_settings *settings, const spoor_surveyed *survey,
                          const spoor_gene_sets *sets, const spoor_genes *genes, uint64_t seed,
                          spoor_table *table, spoor_error *error);
