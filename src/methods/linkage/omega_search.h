/* The search for the flanks that maximise omega, at many points in one pass over the SNPs. */
#pragma once

#include "methods/linkage/pairs.h"

/* Added to the mean linkage across the flanks, as in OmegaPlus, so that omega stays finite. */
#define SPOOR_OMEGA_OFFSET 1e-5

/* Right borders up to `through` cannot win while the linkage within their flank is under `below`.
 */
typedef struct {
    size_t through;
    double below;
} spoor_omega_skip;

/* Left flanks of fewest .. most SNPs. Most zones of a point are far from its best, and so are
 * seldom examined. */
typedef struct {
    size_t fewest, most;
    spoor_omega_skip skip;
} spoor_omega_zone;

/* In SNPs. The left flank runs from a border in far_left .. near_left to `centre`, and the right
 * one from centre + 1 to a border in near_right .. far_right. Each has at least two SNPs. */
typedef struct {
    size_t far_left, near_left, centre, near_right, far_right;

    /* The result: NaN if no flanks are balanced enough. Ties go to the smallest flanks. */
    double omega;
    size_t left, right;

    /* The search's own. */
    double *within_left; /* By left border, less far_left. */
    spoor_omega_zone *zones;
    size_t num_zones;
    spoor_omega_skip skip; /* That holds in all its zones. */
} spoor_omega_point;

/* Points whose bounds never fall from one to the next, with no SNP between them out of reach. */
typedef struct {
    spoor_omega_point *points;
    size_t num_points;
    const size_t *sites; /* Of each SNP. */
    spoor_linkage_measure measure;
    size_t balance; /* The most by which the flanks may differ in SNPs. */
} spoor_omega_batch;

/* One thread's scratch. Start from {0}. */
typedef struct {
    spoor_pairs pairs;
    double *reals;
    spoor_omega_zone *zones;
    size_t capacity, zone_capacity;
} spoor_omega_scratch;

int spoor_omega_search(spoor_omega_scratch *scratch, const spoor_units *units,
                       const spoor_omega_batch *batch, spoor_error *error);
void spoor_omega_scratch_free(spoor_omega_scratch *scratch);

/* The sweep starts at the first point's far_left. Its sums, `within_left` and `scratch` have a
 * margin on both sides, and `scratch` holds two of the longest left flank, with a margin between.
 */
SPOOR_DECLARE_KERNEL(void, spoor_omega_sweep, const spoor_omega_batch *batch,
                     spoor_pair_sweep *sweep, double *scratch);
