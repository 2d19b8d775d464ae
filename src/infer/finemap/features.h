/* What the networks are told of a possible cause. Only at the true site do all carriers share one
 * haplotype, on one side at least, while the others lack it; and the faster the sweep, the farther
 * that haplotype runs. */
#pragma once

#include "base/numeric.h"
#include "infer/finemap/causes.h"

enum {
    SPOOR_NUM_BANDS = 8,      /* Of distance from the cause, on each side. */
    SPOOR_NUM_NEAR_BANDS = 5, /* Which are told of in more detail. */
    SPOOR_SIDE_FEATURES = 15 * SPOOR_NUM_BANDS + 5 * SPOOR_NUM_NEAR_BANDS + 38,
    SPOOR_CENTRAL_FEATURES = 59,
    /* The left side, the right, the centre, and the markers' traits. */
    SPOOR_CAUSE_FEATURES =
        2 * SPOOR_SIDE_FEATURES + SPOOR_CENTRAL_FEATURES + SPOOR_NUM_SAMPLE_TRAITS,
};

/* The haplotypes that have a cause, and those that lack it. The carriers of an unseen allele are
 * taken to be those of the commonest haplotype at its place. */
SPOOR_DECLARE_KERNEL(void, spoor_cause_carriers, const spoor_sweep_markers *markers,
                     const spoor_cause *cause, spoor_haplotype_set *carriers_out,
                     spoor_haplotype_set *others_out);

/* Fill SPOOR_CAUSE_FEATURES values. */
SPOOR_DECLARE_KERNEL(void, spoor_cause_describe, const spoor_sweep_markers *markers,
                     const spoor_cause *cause, float *features_out);

/* Turn features into those of the chromosome read from its other end. */
static inline void spoor_features_mirror(float *features)
{
    for (size_t index = 0; index < SPOOR_SIDE_FEATURES; index++) {
        const float left = features[index];
        features[index] = features[index + SPOOR_SIDE_FEATURES];
        features[index + SPOOR_SIDE_FEATURES] = left;
    }
}

/* The rest is shared by the files that measure. */

/* A cause in a group of haplotypes. */
typedef struct {
    const spoor_sweep_markers *markers;
    double position;
    float place, mapped;
    size_t own_site; /* SIZE_MAX unless it is a variant. */
    spoor_haplotype_set carriers, others, homozygous;
    uint32_t num_carriers, num_others;
} spoor_focus;

/* The markers of a list that lie to the left of a focus end at the first index, and those to the
 * right begin at the second. */
static inline void spoor_focus_divide(const spoor_focus *focus, const spoor_marker_list *list,
                                      size_t bounds_out[2])
{
    const int64_t *position = focus->markers->contig->position;
    const size_t next = SPOOR_BISECT(at, 0, list->count,
                                     focus->own_site != SIZE_MAX
                                         ? list->site[at] < focus->own_site
                                         : (double) position[list->site[at]] < focus->position);
    bounds_out[0] = next;
    bounds_out[1] = next + (next < list->count && list->site[next] == focus->own_site);
}

/* A small number for each haplotype. */
typedef struct {
    _Alignas(64) uint8_t of[SPOOR_SET_SIZE];
} spoor_haplotype_bytes;

/* Each writes one side's features, at sides[0] and sides[1], and the central ones, and moves those
 * pointers on. */
SPOOR_DECLARE_KERNEL(void, spoor_describe_bands, const spoor_focus *focus, float *sides[2],
                     float **centre);
SPOOR_DECLARE_KERNEL(void, spoor_describe_lengths, const spoor_focus *focus, float *sides[2],
                     float **centre);
