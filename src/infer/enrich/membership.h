/* The sets that each gene of an annotation belongs to. */
#pragma once

#include "io/gene_sets_file.h"

typedef struct {
    const spoor_genes *genes; /* The annotation, or the sets' own features. */
    size_t *first;            /* Of each gene's sets, and their number last. */
    uint32_t *sets;
    size_t num_matched; /* Of the sets' names of genes. */
    size_t capacity;
    spoor_arena arena;
} spoor_set_membership;

/* A name is a gene's symbol or identifier, the latter also without "gene:" and a version. Letter
 * case counts only for names that match as they stand, since the fly's Dl is not its dl. Borrows
 * both; `genes` may be NULL. Free the result even on failure. */
int spoor_set_membership_find(const spoor_gene_sets *sets, const spoor_genes *genes,
                              spoor_set_membership *membership_out, spoor_error *error);

void spoor_set_membership_free(spoor_set_membership *membership);
