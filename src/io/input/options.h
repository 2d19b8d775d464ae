/* The options that say how input is read. */
#pragma once

#include "base/names.h"
#include "model/option.h"

/* Which bases count as having been looked at, within any mask. */
typedef enum {
    SPOOR_CALLABLE_RULE_AUTO,
    SPOOR_CALLABLE_RULE_RECORDS,
    SPOOR_CALLABLE_RULE_ALL
} spoor_callable_rule;

/* What to use of a VCF's individuals. */
enum {
    SPOOR_DATA_AUTO,
    SPOOR_DATA_CALLS,
    SPOOR_DATA_LIKELIHOODS
};

/* Genotypes that the library's caller holds in memory. The name stands among the input's paths. */
typedef struct spoor_named_arrays {
    spoor_arrays arrays;
    const struct spoor_named_arrays *next;
    char name[32];
} spoor_named_arrays;

typedef struct {
    spoor_strings paths;              /* "-" is standard input. */
    const spoor_named_arrays *arrays; /* Those of the paths that are no files. */
    spoor_strings pop;                /* Focal populations. */
    const spoor_names *left_out;      /* Samples that no panel takes; or NULL. */
    spoor_strings versus;             /* Those to contrast them with. */
    spoor_strings pops_paths;
    const char *pops_column;
    spoor_strings regions;
    const char *ancestral;
    bool confident_ancestral;
    spoor_strings map_paths;
    int map_unit;
    double recombination_rate; /* NaN unless given. */
    const char *mask_path;
    const char *exclude_path;
    int callable; /* A spoor_callable_rule. */
    bool keep_filtered;
    bool keep_zero_depth;
    bool haploid;
    spoor_strings sex_linked;
    int64_t length;
    int64_t ploidy;
    int data;
    spoor_strings pool_sizes;
    double error_rate; /* NaN unless given. */
    bool takes_reads;  /* Likelihoods and pools are read, and not refused. */
    /* The job tests each SNP alone, and judges the samples' heterozygotes itself. So every SNP that
     * a list has is kept, and nothing is said of spectra or phase. */
    bool by_snp;
    bool keep_monomorphic; /* Keep each record that has an ALT and a call. */
    bool keep_indels;      /* Of VCF and BCF, as sites with SPOOR_SITE_INDEL. */
    bool keep_trees;       /* See spoor_dataset_read. */
    bool checksums;        /* Fill the `crc32` of spoor_reader_inputs. */
} spoor_input_settings;

/* Everything above except `paths`, `arrays`, `left_out` and the last five. */
extern const spoor_option spoor_input_options[];

/* NULL if `path` is a file's. */
const spoor_arrays *spoor_arrays_find(const spoor_input_settings *settings, const char *path);
