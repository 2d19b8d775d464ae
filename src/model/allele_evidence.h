/* What is known of one allele's past: its local trees, reduced to the times at which carriers and
 * non-carriers coalesce, and the genotypes of ancient samples. Times are generations ago. */
#pragma once

#include "base/memory.h"
#include "model/contig.h"
#include "model/local_tree.h"

/* The tips that have one allele. Both lists ascend. */
typedef struct {
    /* One for each lineage that is lost; infinite if it never is. The last of the derived class is
     * the top of the mutation's branch, so that class has a time for each tip, and the ancestral
     * class one fewer. */
    double *times;
    size_t num_times;
    double *ages; /* Of the tips that are ancient. */
    size_t num_ancient;
} spoor_allele_class;

typedef struct {
    spoor_allele_class derived, ancestral;
    uint32_t misfits; /* Called tips on the wrong side of the mutation's branch. */
} spoor_allele_tree;

typedef struct {
    double time;
    double likelihood[3]; /* Of 0, 1 and 2 derived copies; the last is unused for a haplotype. */
    bool haploid;
} spoor_ancient_call;

/* The chance of a diploid's reads at frequency p, from the likelihoods of its genotypes. These may
 * be vectors. */
#define SPOOR_DIPLOID_CHANCE(none, one, two, p) \
    ((none) * ((1 - (p)) * (1 - (p))) + (one) * (2 * (p) * (1 - (p))) + (two) * ((p) * (p)))

/* An allele that is absent may still be miscalled. */
#define SPOOR_LEAST_MISCALL 1e-12

/* Start from {0}. */
typedef struct {
    spoor_allele_tree *trees;
    size_t num_trees, tree_capacity;
    spoor_ancient_call *calls; /* In order of time. */
    size_t num_calls, call_capacity;

    /* The population's frequency today or, if that is 0, the sample that stands for it. */
    double frequency;
    spoor_count count;
    spoor_arena arena; /* Holds the trees' lists. */
} spoor_allele_evidence;

/* Add an empty tree and return it; NULL if memory ran out. */
spoor_allele_tree *spoor_allele_evidence_extend(spoor_allele_evidence *evidence);

/* Add a local tree. The mutation goes on the branch that misplaces the fewest called tips, which
 * are bits of two rows; `missing` may be NULL. */
int spoor_allele_evidence_add(spoor_allele_evidence *evidence, const spoor_local_tree *tree,
                              const uint64_t *derived, const uint64_t *missing, spoor_error *error);

void spoor_allele_evidence_free(spoor_allele_evidence *evidence);

static inline size_t spoor_modern_carriers(const spoor_allele_tree *tree)
{
    return tree->derived.num_times - tree->derived.num_ancient;
}

static inline size_t spoor_modern_others(const spoor_allele_tree *tree)
{
    return tree->ancestral.num_times + 1 - tree->ancestral.num_ancient;
}
