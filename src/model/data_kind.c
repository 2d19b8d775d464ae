#include "model/data_kind.h"

#include "model/reads/cells.h"

const spoor_data_kind_entry spoor_data_kinds[SPOOR_NUM_DATA_KINDS] = {
    [SPOOR_CALLS] = {"calls", "genotypes", true},
    [SPOOR_ALLELE_COUNTS] = {"allele counts", "only allele counts"},
    [SPOOR_LIKELIHOODS] = {"genotype likelihoods",
                           "reads too shallow to call them (impute first, or see --data)", true,
                           sizeof(spoor_likelihoods)},
    [SPOOR_POOLED_READS] = {"pooled reads", "only the reads of pools", false,
                            sizeof(spoor_read_counts)},
};
