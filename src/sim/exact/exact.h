/* Hudson's coalescent with recombination, among demes and backgrounds. Start from {0}; resetting
 * reuses the memory. Running out of it sets the replicate's `failed`.
 *
 * It also serves for SMC' with gene conversion, where a lineage must return to its old path at the
 * end of a tract: see bins.h. */
#pragma once

#include "sim/exact/bins.h"
#include "sim/exact/material.h"
#include "sim/sum_tree.h"
#include "sim/timeline.h"

typedef struct {
    spoor_material material;
    uint32_t state, bin;
    uint32_t place;      /* Among the lineages of its bin; in a free slot, the next free one. */
    uint32_t begin, end; /* Its material lies in bases begin .. end - 1. */
    double left, right;  /* The first and last of its bases, in Morgans. */
} spoor_exact_lineage;

/* A lineage that has yet to join, as a sample or a root. */
typedef struct {
    double time;
    spoor_material material;
    uint32_t deme;
    uint32_t clade;
} spoor_start;

typedef struct {
    spoor_replicate *replicate;
    spoor_store store;
    double time;

    const spoor_timeline *timeline;
    size_t row, next_jump;
    bool mixed; /* Crossovers outside a lineage's material can change its background. */
    double site_morgans;

    spoor_exact_lineage *lineages;
    size_t num_lineages, num_slots, slot_capacity;
    uint32_t free_slot;
    spoor_sum_tree breakage; /* By slot, the rate of crossovers and conversions. */
    spoor_bin_layout layout;
    spoor_lineage_bin *bins; /* By state, then bin. */
    size_t num_bins, bin_capacity;
    spoor_sum_tree activity; /* By state, if there are many: the rate of coalescences and exits. */

    spoor_start *starts;
    size_t num_starts, next_start, start_capacity;

    uint64_t *scratch;
    size_t scratch_capacity;
} spoor_exact;

/* A stretch is done once the weights of its starting segments add up to `full_weight`. */
void spoor_exact_reset(spoor_exact *exact, spoor_replicate *replicate, uint32_t full_weight);

/* Before the first run. */
void spoor_exact_add_start(spoor_exact *exact, spoor_start start);

/* Reset, and start from the scenario's samples. */
void spoor_exact_start_samples(spoor_exact *exact, spoor_replicate *replicate);

/* Go further back, to `until` at most. The lineages at hand first draw their backgrounds at the
 * replicate's `site`. True if there is more to do. */
bool spoor_exact_run(spoor_exact *exact, const spoor_timeline *timeline, double until);

/* Give the replicate the sites of a finished run from samples. */
void spoor_exact_add_sites(spoor_exact *exact);

void spoor_exact_free(spoor_exact *exact);
