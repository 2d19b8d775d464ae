/* What a contig's records tell of how well it was called. Simulations leave it empty. */
#pragma once

#include "model/mask.h"

/* Why a stretch was taken out of the callable bases. */
enum {
    SPOOR_CAUSE_SPARSE = 1 << 0,         /* No records, or abruptly far fewer. */
    SPOOR_CAUSE_FILTERED = 1 << 1,       /* Most records fail FILTER. */
    SPOOR_CAUSE_MISSING = 1 << 2,        /* Most calls are missing. */
    SPOOR_CAUSE_DEPTH = 1 << 3,          /* Far above or below the contig's. */
    SPOOR_CAUSE_HETEROZYGOSITY = 1 << 4, /* Far beyond Hardy-Weinberg, as in a paralogue. */
    SPOOR_NUM_CAUSES = 5
};

/* By the number of the bit: "sparse", "filtered", "missing", "depth", "heterozygosity". */
extern const char *const spoor_cause_names[SPOOR_NUM_CAUSES];

/* A few neighbouring records, so bins are narrow where data are dense. Those that a region or mask
 * leaves out are in none. */
typedef struct {
    int64_t start, end; /* Of its first and last record. */
    uint8_t records;    /* With an ALT, whether or not the chosen samples vary. */
    uint8_t filtered;   /* Of those: the ones that fail FILTER, */
    uint8_t uncalled;   /* that a chosen population has next to no calls of, */
    uint8_t genotyped;  /* that are SNPs and pass, with or without calls, */
    uint8_t excess;     /* and that have far too many heterozygotes. */
    uint16_t depths;    /* The records, invariant ones too, whose depth was read. */
    float missing;      /* The share of calls that are missing, summed over `genotyped`. */
    float depth;        /* Reads per sample, summed over `depths`. */
} spoor_quality_bin;

typedef struct {
    int64_t start, end;
    unsigned causes;
} spoor_poor_stretch;

/* Start from {0}. Both lists are in order, and stretches are disjoint. */
typedef struct {
    spoor_quality_bin *bins;
    size_t num_bins, bin_capacity;
    spoor_poor_stretch *stretches; /* Taken out of the contig's `callable`. */
    size_t num_stretches;
} spoor_quality;

/* A bin that lies partly within the bases counts in proportion. */
typedef struct {
    double records, filtered, uncalled, excess;
    double missing_rate, depth; /* Means; NaN where the file does not tell. */
    /* The geometric mean over the bases, which collapsed repeats hardly move; NaN likewise. */
    double typical_depth;
    int64_t bases_out;
    unsigned causes;
} spoor_quality_summary;

spoor_quality_summary spoor_quality_summarise(const spoor_quality *quality, int64_t start,
                                              int64_t end);

/* List the bases of `mask` under a cause, beside any that they have. False if memory ran out. */
bool spoor_quality_mark(spoor_quality *quality, const spoor_mask *mask, unsigned cause);

void spoor_quality_free(spoor_quality *quality);
