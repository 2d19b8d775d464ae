/* The stretches of sequence that lineages pass on to the sample, and the record of how they merge.
 *
 * Each stretch names its clade: the sampled haplotypes below it. Where two overlap as their
 * lineages coalesce, the record gains a clade that is the union of theirs. A mutation then needs
 * only its clade, and no tree is built, sorted or walked to find genotypes. */
#pragma once

#include "sim/replicate.h"

typedef struct {
    uint32_t left, right;
    uint32_t clade;
    uint32_t weight; /* A stretch is done when this reaches the store's `full_weight`. */
} spoor_ancestral_segment;

/* A lineage's segments, in order, in a block of 2^size_class. */
typedef struct {
    uint32_t first, count, size_class;
} spoor_material;

typedef struct {
    uint32_t parts[2]; /* Earlier clades; nothing for the first, which are the starting lineages. */
    double time;
} spoor_clade;

typedef struct {
    double position, time;
    uint32_t clade;
    uint32_t limit; /* The first base that is no longer under its branch. */
} spoor_clade_mutation;

/* Start from {0}. Running out of memory sets the replicate's `failed`. */
typedef struct {
    spoor_replicate *replicate;
    uint32_t full_weight;
    uint32_t least_minor_count; /* The scenario's. */

    spoor_ancestral_segment *segments;
    size_t num_segments, segment_capacity;
    uint32_t free_blocks[32]; /* By size class, linked through `left`; 0 ends a list. */

    spoor_clade *clades;
    int32_t *nodes; /* Of each clade, if trees are kept. */
    size_t num_clades, clade_capacity, node_capacity;
    spoor_clade_mutation *mutations;
    size_t num_mutations, mutation_capacity;
} spoor_store;

void spoor_store_reset(spoor_store *store, spoor_replicate *replicate, uint32_t full_weight);
void spoor_store_free(spoor_store *store);

/* Add the clade of a starting lineage, which is `node` in the trees. */
uint32_t spoor_store_add_start(spoor_store *store, double time, int32_t node);

/* Add a segment to the right of all others. Start from {0}. */
void spoor_material_append(spoor_store *store, spoor_material *material,
                           spoor_ancestral_segment segment);

/* Take away and return everything from `base` on. Either part may be empty. */
spoor_material spoor_material_split(spoor_store *store, spoor_material *material, uint32_t base);

/* Use up two lineages that coalesce at `time`, and return their parent's, which may be empty. */
spoor_material spoor_material_merge(spoor_store *store, spoor_material first, spoor_material second,
                                    double time);

/* Give the replicate's migrants a tract for each haplotype below each segment. The first
 * `num_haplotypes` clades are those. */
void spoor_material_migrate(const spoor_store *store, spoor_material material,
                            spoor_crossing crossing, size_t num_haplotypes);

bool spoor_material_holds(const spoor_store *store, spoor_material material, double base);

static inline uint32_t spoor_material_left(const spoor_store *store, spoor_material material)
{
    return store->segments[material.first].left;
}

static inline uint32_t spoor_material_right(const spoor_store *store, spoor_material material)
{
    return store->segments[material.first + material.count - 1].right;
}
