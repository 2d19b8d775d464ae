/* What the dated samples show of a SNP: by sample, and by point of a timeline. */
#pragma once

#include "infer/series/data.h"
#include "methods/series/hmm.h"

/* Some slots of one word of a panel's rows, which belong to one point. */
typedef struct {
    uint64_t slots;
    uint32_t word, point;
    double weight; /* Of each, in alleles. */
} spoor_slot_group;

/* One thread's means of filling blocks. */
typedef struct {
    const spoor_series_data *data;
    const spoor_series_timeline *timeline;
    spoor_series_block block;
    spoor_snp_lanes *reads;   /* By point; for calls, the same as the alleles. */
    double *derived, *called; /* By sample, after spoor_count_by_sample. */

    double from_phred[256]; /* The likelihood of each PL. */

    size_t contig; /* That the groups are for. */
    spoor_slot_group *groups;
    size_t *group_ends; /* By panel. */
    size_t *latest;     /* By point: its last group. */
} spoor_series_counter;

SPOOR_DECLARE_KERNEL(void, spoor_count_by_sample, spoor_series_counter *counter,
                     spoor_series_snp snp);

/* Fill a lane of the block. */
SPOOR_DECLARE_KERNEL(void, spoor_count_by_point, spoor_series_counter *counter,
                     spoor_series_snp snp, size_t lane);
