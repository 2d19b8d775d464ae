/* The sweep model of Nielsen et al. (2005), tabulated. A lineage at distance d escapes a sweep of
 * strength alpha with chance 1 - exp(-u), where u = alpha d. For each kind of site there is a
 * curve of its log likelihood ratio against u. */
#pragma once

#include "base/kernel.h"
#include "model/site_classes.h"

/* Sites further off than this u are out of a sweep's reach. */
#define SPOOR_SWEEP_REACH 12.0

enum {
    /* Node i of a curve is at u = SPOOR_SWEEP_REACH / 2^(i / SPOOR_NODES_PER_OCTAVE), which ends
     * near 1e-8. Zeros come before the first node, and copies of the last after it. */
    SPOOR_NODES_PER_OCTAVE = 12,
    SPOOR_SWEEP_NODES = 361,
    SPOOR_FIRST_NODE = 16,
    SPOOR_CURVE_LENGTH = 400,

    /* A curve's ceiling, in whole 1 / SPOOR_CEILING_SCALE. Step i holds for nodes 6i - 8 to
     * 6i + 6, and the last step for all beyond too. */
    SPOOR_CEILING_STEPS = 32,
    SPOOR_CEILING_SCALE = 1024,

    /* Columns of a spoor_sweep_spectra: the nodes, no sweep at all, and padding. */
    SPOOR_NO_SWEEP = SPOOR_SWEEP_NODES,
    SPOOR_SWEEP_COLUMNS = 368,
};

/* The neutral data that a sweep is set against. */
typedef struct {
    const spoor_site_classes *classes;
    const double *shares; /* The spectrum, of `size` haplotypes. */
    uint32_t size;

    /* Which derived counts could have been recorded. */
    uint32_t least_minor_count;
    bool has_invariant, has_substitutions;

    /* If above 0, a site of this class counts `pseudo_site_bases` times. */
    int64_t pseudo_site_bases;
    int32_t pseudo_site_class;

    /* Background selection: each class has a curve for B = 1 / b_levels, 2 / b_levels .. 1. At
     * B, SNPs are B / spectrum_b times as common as in `shares`, and this share of substitutions
     * shrinks with them. */
    uint32_t b_levels;
    double spectrum_b;
    double ancestral_share;

    /* Where the data have reads: the chances of so many classes, in place of `classes`, and then
     * those of being recorded at all. */
    const spoor_class_band *bands;
    size_t num_bands;
} spoor_sweep_background;

/* Curve class * b_levels + level, and its ceiling. */
typedef struct {
    float *curves;
    int32_t *ceilings;
} spoor_sweep_model;

/* The model lives in `arena`. */
int spoor_sweep_model_build(const spoor_sweep_background *background, spoor_arena *arena,
                            spoor_sweep_model *model_out, spoor_error *error);

/* Spectra after a sweep. Neighbouring derived counts that no class tells apart share a bin, so a
 * large sample has a few hundred. */
typedef struct {
    uint32_t size, num_bins;
    uint32_t *first_count; /* By bin, and then size + 1. */
    uint32_t *bin;         /* By count. */
    double *chances;       /* By bin, then column. */
} spoor_sweep_spectra;

/* Add to the chances what a sweep makes of the SNPs in `shares`. False if memory ran out. */
SPOOR_DECLARE_KERNEL(bool, spoor_sweep_spectra_fill, const double *shares,
                     const spoor_sweep_spectra *spectra);

/* The chance of a class in each column. */
SPOOR_DECLARE_KERNEL(void, spoor_sweep_class_chances, spoor_class_band band,
                     const spoor_sweep_spectra *spectra, double *chances_out);
