/* Reads of known genotypes, made in the plainest way. */
#pragma once

#include "support/test.h"

typedef struct {
    double depth;       /* The mean, of an individual or a pool. */
    double first_depth; /* That of the first three, if it differs. */
    uint32_t num_pools; /* The individuals are pooled in order; 0 for a VCF with GT, AD and PL. */
    int least_reads;    /* A site is listed if so many reads show its rarer allele. */
    bool is_inbred;     /* Each individual has its first haplotype twice. */
} test_sequencing;

/* Sequence the diploids that these arguments of a command give, with 0.3% of reads wrong, and write
 * a scratch file: a VCF, or sync for pools. REF is ancestral. */
void test_sequence(const char *arguments, test_sequencing how, const char *name);
