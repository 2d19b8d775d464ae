/* A contig as inference sees it: all panels as one, in columns. A column is a site that varies,
 * with the stretch of sequence around it. Until they are handed out, genealogies measure the
 * sequence in columns, so that column c is the interval [c, c + 1) and its site lies at c. */
#pragma once

#include "base/memory.h"
#include "model/contig.h"

/* The site of a column that holds none. */
#define SPOOR_NO_SITE SIZE_MAX

typedef struct {
    size_t site;
    float chance_as_given; /* That the allele called ancestral is so. */
    float heterozygosity;
    bool polarised;
    bool minor_is_derived;
} spoor_column_site;

/* The left end of a column. Rates are summed from the first, and are per generation. */
typedef struct {
    double coordinate;
    double mutation, recombination;
} spoor_column_border;

typedef struct {
    const spoor_contig *contig;
    spoor_panel panel;     /* Only the counts and the rows. */
    const double *age;     /* By haplotype. */
    double *missing_share; /* By haplotype, of the columns. */
    double *site_coordinate;
    double length; /* Of the sequence, which the columns need not fill. */

    size_t num_columns;
    spoor_column_site *columns;
    spoor_column_border *borders; /* One more than the columns. */
    size_t focal_column;          /* SPOOR_NO_SITE if there is none. */

    spoor_arena arena;
} spoor_variants;

typedef struct {
    double mutation_rate, polarity_error;
    const double *ages;     /* By haplotype, or NULL. */
    int64_t focal_position; /* Or 0. */
    /* Sorted coordinates that must be borders, the two ends among them; or NULL. */
    const double *cuts;
    size_t num_cuts;
} spoor_variants_plan;

/* Borrows `contig`. Free the result even on failure. */
int spoor_variants_gather(spoor_variants *variants, const spoor_contig *contig,
                          const spoor_variants_plan *plan, spoor_error *error);

void spoor_variants_free(spoor_variants *variants);
