/* The fit of the model of tracts, and the test of whether it needs gene flow. */
#pragma once

#include "infer/tracts/states.h"

/* A genome in bins. Contigs that stand apart are given tracts, but no say in any fit. */
typedef struct {
    const spoor_binned_contig *contigs;
    const bool *stands_apart;
    size_t num_contigs;
    spoor_tract_design design;
} spoor_binned_genome;

typedef struct {
    spoor_tract_model model;
    size_t num_blocks;
    /* The gain in log likelihood from gene flow, over its standard error among blocks. NaN, as
     * is the p-value, if there are too few. */
    double z, p_value;
} spoor_flow_fit;

/* `share` and `date` are NaN unless they are given. Some contig must have bins. */
int spoor_flow_fit_genome(const spoor_binned_genome *genome, double share, double date,
                          spoor_flow_fit *fit_out, spoor_error *error);
