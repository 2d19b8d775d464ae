/* Named sets of genes from a GMT file, or of features from a BED file. */
#pragma once

#include "io/format.h"
#include "model/genes.h"

#define SPOOR_MOST_GENE_SETS 200000

typedef struct {
    uint32_t set, member;
} spoor_set_entry;

typedef struct {
    const char *path;
    spoor_names sets, members, descriptions;
    spoor_set_entry *entries;
    size_t num_entries, capacity;
    /* From a BED file. Each is named as its set is, and that name is the set's one member. */
    spoor_genes features;
} spoor_gene_sets;

/* Its content is a spoor_gene_sets, which borrows the path. */
extern const spoor_format spoor_gene_sets_format;
