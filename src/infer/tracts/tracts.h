/* Introgressed tracts: from a genome's contigs to its gene flow, tracts and adaptive peaks. */
#pragma once

#include "base/log.h"
#include "base/steps.h"
#include "infer/tracts/adaptive.h"

typedef struct {
    const spoor_contig *contigs; /* With the panels that bins.h lists. */
    const bool *stands_apart;
    size_t num_contigs;
    spoor_tract_design design;
    bool phased;
    double share, date; /* NaN to fit them. A given share stands in for the test of gene flow. */
    double threshold;   /* Of a bin's probability. */
    double level;       /* Of the test for adaptive introgression. */
    uint64_t seed;
    const spoor_log *log;
    const spoor_steps *steps; /* If they are partial, so is the result. */
} spoor_tracts_request;

/* The estimate, and its 95% interval or NaN. */
typedef struct {
    double value, low, high;
} spoor_flow_estimate;

typedef struct {
    spoor_binned_genome genome;
    spoor_flow_fit fit;
    double uncalled; /* The share of SNPs at which the other panels have too few calls. */
    bool has_flow;   /* If not, the rest is empty. */
    spoor_flow_estimate share, date;
    spoor_contig_tracts *tracts; /* By contig. */
    spoor_adaptive_test adaptive;
    spoor_arena arena;
} spoor_introgression;

/* The result borrows the contigs and must not move. Free it even if this fails. */
int spoor_find_tracts(const spoor_tracts_request *request, spoor_introgression *result_out,
                      spoor_error *error);

void spoor_introgression_free(spoor_introgression *result);
