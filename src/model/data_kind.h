/* The kinds of data that a population may have, described once. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    SPOOR_CALLS,
    SPOOR_ALLELE_COUNTS,
    SPOOR_LIKELIHOODS, /* Of diploid genotypes, from shallow reads. */
    SPOOR_POOLED_READS,
    SPOOR_NUM_DATA_KINDS
} spoor_data_kind;

typedef struct {
    const char *name;     /* For the record of a run. */
    const char *holdings; /* Follows "the input has". */
    /* A contig can hold a row of bits for each site. From likelihoods these are the likeliest
     * genotypes, which serve only where their errors cancel or are simulated too. */
    bool has_individuals;
    size_t cell_bytes; /* Of a sample at a site, as in model/reads/cells.h; 0 without reads. */
} spoor_data_kind_entry;

extern const spoor_data_kind_entry spoor_data_kinds[SPOOR_NUM_DATA_KINDS];

/* What one input's data are. {0} is calls. All but `kind` is only for those with reads. */
typedef struct {
    spoor_data_kind kind;
    uint32_t num_samples;    /* Individuals or pools in the file, chosen or not. */
    uint32_t num_haplotypes; /* In all of those. */
    float depth;             /* The usual mean over the samples. */
    float error_rate;        /* That a read shows some other base. */
    /* A site is kept as a SNP if spoor_site_evidence gives this much. 0 if the file lists SNPs
     * whatever their reads show. */
    float least_evidence;
} spoor_data;

static inline bool spoor_has_individuals(spoor_data_kind kind)
{
    return spoor_data_kinds[kind].has_individuals;
}

static inline bool spoor_has_reads(spoor_data_kind kind)
{
    return kind == SPOOR_LIKELIHOODS || kind == SPOOR_POOLED_READS;
}

/* Of the cells of all samples at one site. */
static inline size_t spoor_cells_bytes(const spoor_data *data)
{
    return data->num_samples * spoor_data_kinds[data->kind].cell_bytes;
}
