/* Random contigs whose sites are linked, of any ploidy, and plain measures of that linkage. */
#pragma once

#include "base/random.h"
#include "model/contig.h"
#include "support/test.h"

typedef struct {
    uint32_t individuals;
    uint32_t ploidy; /* 0 for a mix of haploids and diploids. */
    size_t sites;
    double missing; /* The chance that a call is. */
    bool unphased;
} test_linked_shape;

/* One polarised panel with linkage, repeated columns, rare alleles and some sites that do not
 * vary, about 100 bp apart. The caller frees it. */
spoor_contig test_linked_contig(test_linked_shape shape, uint64_t seed);

/* A unit is an individual, or else a haplotype. */
uint32_t test_num_units(const spoor_panel *panel, bool individuals);

/* A unit's derived copies, or -1 if a call is missing. Haploids among diploids count double. */
int test_dosage(const spoor_panel *panel, bool individuals, size_t site, uint32_t unit);

/* The plain r^2 of two sites, or NaN; with the units called at both and their covariance. */
double test_r2(const spoor_panel *panel, size_t first, size_t second, double *units_out,
               double *covariance_out);
