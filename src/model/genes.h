/* A genome's annotation: its genes, each with the exons and coding sequence of one transcript. */
#pragma once

#include <stdint.h>

#include "base/names.h"
#include "model/mask.h"

/* An exon, or the coding part of one. Coordinates are 1-based and closed. */
typedef struct {
    int64_t start, end;
    int phase; /* Bases before the first whole codon, from the 5' end; -1 if not stated. */
} spoor_gene_part;

typedef struct {
    const char *name; /* The symbol, or else the identifier. */
    const char *id;
    size_t contig; /* Its number in spoor_genes.contigs. */
    int64_t start, end;
    char strand;            /* '+', '-', or '.' if unknown or mixed. */
    spoor_gene_part *exons; /* By position, as is `coding`. Either may be empty. */
    size_t num_exons;
    spoor_gene_part *coding;
    size_t num_coding;
    int64_t reach; /* The greatest end of this gene and those before it on the contig. */
} spoor_gene;

typedef struct {
    spoor_names contigs;
    spoor_gene *genes; /* By contig, then start. */
    size_t num_genes;
    size_t *first_gene; /* Of each contig, and num_genes last. */
    spoor_arena arena;
} spoor_genes;

/* Sort the genes and prepare the look-ups. False if memory ran out. */
bool spoor_genes_index(spoor_genes *genes);

/* The shortest run of genes that holds all those that overlap start .. end; none if the contig is
 * unknown. A gene inside a longer one may be in the run and yet end before `start`. */
const spoor_gene *spoor_genes_within(const spoor_genes *genes, const char *contig, int64_t start,
                                     int64_t end, size_t *count_out);

/* Fill an empty mask with a contig's coding bases, or with its exons if the contig has no coding
 * sequence, or else with its whole genes. False if memory ran out. */
bool spoor_genes_mask(const spoor_genes *genes, const char *contig, spoor_mask *mask);

int64_t spoor_gene_parts_length(const spoor_gene_part *parts, size_t count);

/* Order parts by start, for qsort. */
int spoor_gene_parts_compare(const void *first, const void *second);

void spoor_genes_free(spoor_genes *genes);
