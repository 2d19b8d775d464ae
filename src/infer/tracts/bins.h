/* A contig as the model of tracts sees it: what each SNP can tell, and bins of equal diversity.
 * Its panels are the admixed population, the reference, and with SPOOR_FROM_ARCHAICS those. */
#pragma once

#include "base/memory.h"
#include "model/contig.h"

/* What was sampled beside the admixed population. */
typedef enum {
    SPOOR_FROM_GHOST,    /* An outgroup, which is the reference. */
    SPOOR_FROM_ARCHAICS, /* That, and relatives of the source. */
    SPOOR_FROM_DONOR,    /* Only those relatives, which are the reference. */
} spoor_tract_design;

/* No ancestral state is needed: a SNP's telling allele is the one that the reference lacks or,
 * if it has both, the one that the archaics have. */
enum {
    SPOOR_SNP_SILENT,
    SPOOR_SNP_PRIVATE, /* In no other panel. */
    SPOOR_SNP_MAJOR,   /* Not in the reference, and in most archaic haplotypes. */
    SPOOR_SNP_MINOR,   /* The same, in half or fewer. */
    SPOOR_SNP_COMMON,  /* The reference has both alleles, and the archaics one. */
    SPOOR_NUM_SNP_KINDS,
    SPOOR_SNP_FLIPPED = 8 /* Added if the telling allele is not the derived one. */
};

enum {
    SPOOR_GROUP = 16,      /* Sequences that are taken together. */
    SPOOR_BLOCK_BINS = 256 /* The unit of resampling, taken as independent of the next. */
};

typedef struct {
    int64_t start, end;
    size_t first_site, end_site;
    float diversity; /* Watterson's theta of its callable bases, from those around. */
    float morgans;   /* From the middle of the one before. */
} spoor_tract_bin;

/* Sequences are numbered by group and lane. Without phase, the first half of the groups hold
 * every individual's first sequence. */
typedef struct {
    bool phased;
    size_t num_units;  /* Haplotypes, or individuals. */
    size_t num_firsts; /* Groups that it takes to hold those once. */
    size_t num_groups;
} spoor_tract_sequences;

typedef struct {
    const spoor_contig *contig;
    spoor_tract_sequences sequences; /* See observations.h. */
    uint8_t *kinds;                  /* By site. */
    spoor_tract_bin *bins;
    size_t count; /* 0 if the contig has too few SNPs. */
    double bases, diversity;
    /* Alleles that the reference lacks, on a mean admixed haplotype and a mean archaic one. */
    double admixed_alleles, archaic_alleles;
    size_t num_uncalled; /* SNPs at which the reference or the archaics have too few calls. */
} spoor_binned_contig;

/* Borrows `contig`. A failure shows in `arena`. */
spoor_binned_contig spoor_bin_contig(const spoor_contig *contig, spoor_tract_design design,
                                     bool phased, spoor_arena *arena);
