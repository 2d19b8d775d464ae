/* A genome's annotation: its genes, each with the exons and coding sequence of one transcript. */
#pragma once

#include <stdint.h>

#include "base/names.h"
#include "model/mask.h"

enum {
    /* The bases that two parts of one CDS may share, where a ribosome slips back. */
    SPOOR_LONGEST_SLIPPAGE = 2
};

/* An exon, or the coding part of one. Coordinates are 1-based and closed. */
typedef struct {
    int64_t start, end;
    int phase; /* Bases before the first whole codon, from the 5' end; -1 if not stated. */
    char strand;
} spoor_gene_part;

typedef struct {
    const char *name; /* The symbol, or else the identifier. */
    const char *id;
    size_t contig; /* Its number in spoor_genes.contigs. */
    int64_t start, end;
    char strand;            /* '+', '-', or '.' if unknown or mixed. */
    spoor_gene_part *exons; /* It may have none, and no `coding` either. */
    size_t num_exons;
    spoor_gene_part *coding; /* In the order in which they are translated. */
    size_t num_coding;
    int code;              /* NCBI's number of its genetic code; 0 if not stated. */
    bool has_recoded_stop; /* Read through, or as selenocysteine. */
    int64_t reach;         /* The greatest end of this gene and those before it on the contig. */
} spoor_gene;

typedef struct {
    spoor_names contigs;
    spoor_gene *genes; /* By contig, then start. */
    size_t num_genes;
    size_t *first_gene;         /* Of each contig, and num_genes last. */
    bool has_coding, has_exons; /* Some gene has. */
    spoor_arena arena;
} spoor_genes;

/* Sort the genes and prepare the look-ups. False if memory ran out. */
bool spoor_genes_index(spoor_genes *genes);

/* The shortest run of genes that holds all those that overlap start .. end; none if the contig is
 * unknown. A gene inside a longer one may be in the run and yet end before `start`. */
const spoor_gene *spoor_genes_within(const spoor_genes *genes, const char *contig, int64_t start,
                                     int64_t end, size_t *count_out);

/* The same, given the contig's number among the genes' own, or -1. */
const spoor_gene *spoor_genes_on(const spoor_genes *genes, int64_t number, int64_t start,
                                 int64_t end, size_t *count_out);

/* The gene that a base lies in, or NULL; of several, the one where it matters most. The feature is
 * "coding", "utr", "exon" (of a gene that codes for nothing), "intron", "gene" (whose exons are not
 * known) or "intergenic". */
const spoor_gene *spoor_genes_locate(const spoor_genes *genes, const char *contig, int64_t position,
                                     const char **feature_out);

/* Fill an empty mask with a contig's coding bases, or with its exons if the annotation has no
 * coding sequence, or else with its whole genes. False if memory ran out. */
bool spoor_genes_mask(const spoor_genes *genes, const char *contig, spoor_mask *mask);

int64_t spoor_gene_parts_length(const spoor_gene_part *parts, size_t count);

void spoor_genes_free(spoor_genes *genes);
