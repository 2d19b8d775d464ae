/* Going through the calls of a VCF or BCF, and writing it again with their alleles in another
 * order. All else that the file holds is kept. */
#pragma once

#include "store/output.h"

enum {
    SPOOR_UNCALLED_ALLELE = -1
};

/* A haploid call has its allele twice. One that lacks an allele lacks both. */
typedef struct {
    int32_t alleles[2];
    bool is_phased;
    int64_t set; /* Its PS, or -1. */
} spoor_diploid_call;

typedef struct {
    const char *path;
    size_t num_samples, num_records;

    /* The record at hand. */
    const char *contig;
    int64_t position; /* From 1. */
    int num_alleles;
    spoor_diploid_call *calls;

    struct htsFile *file;
    struct bcf_hdr_t *header;
    struct bcf1_t *record;
    int32_t *genotypes, *sets;
    int genotype_capacity, set_capacity, ploidy;
} spoor_vcf_genotypes;

/* The file must be one that can be read twice. Close it even on failure. */
int spoor_vcf_genotypes_open(spoor_vcf_genotypes *self, const char *path, spoor_error *error);

/* False at the end, or once *status is a failure. */
bool spoor_vcf_genotypes_next(spoor_vcf_genotypes *self, int *status, spoor_error *error);

/* Once all is read: go back to the first record, and write the header. It then declares whatever
 * the records had without declaring it. A name that ends in .bcf gets BCF. */
int spoor_vcf_genotypes_start_writing(spoor_vcf_genotypes *self, const char *command,
                                      spoor_output *output, spoor_error *error);

/* Write the record at hand, with the diploids of `calls` phased in their order, and no phase sets.
 */
int spoor_vcf_genotypes_write(spoor_vcf_genotypes *self, spoor_output *output, spoor_error *error);

void spoor_vcf_genotypes_close(spoor_vcf_genotypes *self);
