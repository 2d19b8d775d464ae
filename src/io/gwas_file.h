/* Effects of SNPs on a trait, as a table with a header: the GWAS Catalog's, PLINK's, the PGS
 * Catalog's and their like. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "base/names.h"

/* In place of an allele's letter. */
#define SPOOR_NO_ALLELE '\0'
#define SPOOR_LONG_ALLELE '*'

typedef struct {
    int64_t contig; /* Among `contigs`; -1 if the file has only IDs. */
    int64_t position;
    int64_t id; /* Among `ids`; -1 for none. */
    char effect_allele, other_allele;
    double effect; /* Of one copy; NaN if it is missing. An odds ratio becomes its logarithm. */
} spoor_gwas_row;

/* Start from {0}. */
typedef struct {
    spoor_gwas_row *rows;
    size_t count, capacity;
    spoor_names contigs, ids;
} spoor_gwas;

/* Free the result even on failure. */
int spoor_gwas_read(const char *path, spoor_gwas *gwas_out, spoor_error *error);
void spoor_gwas_free(spoor_gwas *gwas);
