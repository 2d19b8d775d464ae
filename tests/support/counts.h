/* Contigs of allele counts alone, and running a method on them. */
#pragma once

#include "base/random.h"
#include "model/contig.h"
#include "model/table.h"
#include "support/test.h"

typedef struct {
    uint32_t size;
    size_t num_sites;
    double spacing; /* The mean, in bp. */
    /* The shares of sites that lack some calls, lack an ancestral allele, and are substitutions. */
    double incomplete, unpolarised, substituted;
    /* Within this many bp of the middle, counts are near the edges or, if `balanced`, the centre.
     */
    double selected;
    bool balanced;
} test_count_recipe;

/* Independent sites, with the spectrum of a constant size. The caller frees the contig. */
spoor_contig test_random_counts(test_count_recipe recipe, spoor_random *random);

/* Run a method on a contig that is the whole genome, and was read from genotypes. `options` are as
 * on the command line. The caller frees the table. */
spoor_table *test_score(const char *method, const char *options, const spoor_contig *contig);

/* The rows of numbers in a peer's output, which may have titles and blank lines. */
typedef struct {
    size_t count;
    double (*rows)[8];
} test_numbers;

test_numbers test_read_numbers(const char *path);
