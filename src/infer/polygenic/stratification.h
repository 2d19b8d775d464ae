/* Whether a trait's effects line up with the sample's principal components, as those of a
 * stratified GWAS do. */
#pragma once

#include "infer/polygenic/loci.h"

typedef struct {
    size_t num_snps;
    size_t component; /* The one that fits best, from 1. */
    double z, correlation;
    double p_value; /* For all the components that were tried. */
} spoor_stratification;

/* Reads the input again. */
int spoor_check_stratification(const spoor_trait_loci *loci, const spoor_input_settings *input,
                               spoor_stratification *result_out, spoor_error *error);
