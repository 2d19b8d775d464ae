#include "model/allele_evidence.h"

#include <stdlib.h>

#include "base/numeric.h"

spoor_allele_tree *spoor_allele_evidence_extend(spoor_allele_evidence *evidence)
{
    if (!SPOOR_RESERVE(evidence->trees, evidence->tree_capacity, evidence->num_trees + 1)) {
        return NULL;
    }
    spoor_allele_tree *tree = &evidence->trees[evidence->num_trees++];
    *tree = (spoor_allele_tree){0};
    return tree;
}

typedef struct {
    const spoor_local_tree *tree;
    uint32_t *carriers, *unknown; /* Tips below each node. */
    bool *derived, *reached;
} branches;

/* The node below the mutation. Among equals, the longest branch is the likeliest. Only a fixed
 * allele may lie above the root, and it then counts as one copy short of fixation. */
static size_t find_stem(const branches *self, uint32_t *misfits_out)
{
    const spoor_local_node *nodes = self->tree->nodes;
    uint32_t total = 0, others = 0;
    for (size_t tip = 0; tip < self->tree->num_tips; tip++) {
        total += self->carriers[tip];
        others += self->carriers[tip] + self->unknown[tip] == 0;
    }
    size_t stem = 0;
    double longest = 0;
    *misfits_out = UINT32_MAX;
    for (size_t node = 0; node < self->tree->num_nodes; node++) {
        const uint32_t inside = self->carriers[node];
        const uint32_t misfits = total - inside + nodes[node].tips - self->unknown[node] - inside;
        const int32_t parent = nodes[node].parent;
        const double length = parent == SPOOR_NONE ? 0 : nodes[parent].time - nodes[node].time;
        if ((nodes[node].tips < self->tree->num_tips || others == 0) &&
            (misfits < *misfits_out || (misfits == *misfits_out && length > longest))) {
            stem = node;
            longest = length;
            *misfits_out = misfits;
        }
    }
    return stem;
}

/* The lists have room for a value for each tip. */
static void split_tree(const branches *self, size_t stem, spoor_allele_tree *split)
{
    const spoor_local_node *nodes = self->tree->nodes;
    for (size_t node = stem + 1; node-- > 0;) {
        self->derived[node] =
            node == stem || (nodes[node].parent != SPOOR_NONE && self->derived[nodes[node].parent]);
    }
    bool has_root = false;
    for (size_t node = 0; node < self->tree->num_nodes; node++) {
        spoor_allele_class *side = self->derived[node] ? &split->derived : &split->ancestral;
        if (node < self->tree->num_tips && nodes[node].time > 0) {
            side->ages[side->num_ancient++] = nodes[node].time;
        }
        /* The first child to reach a node lives on in it, and the stem is never that child. */
        const int32_t parent = nodes[node].parent;
        bool *taken = parent == SPOOR_NONE ? &has_root : &self->reached[parent];
        if (node == stem || *taken) {
            side->times[side->num_times++] = parent == SPOOR_NONE ? INFINITY : nodes[parent].time;
        }
        *taken |= node != stem;
    }
}

int spoor_allele_evidence_add(spoor_allele_evidence *evidence, const spoor_local_tree *tree,
                              const uint64_t *derived, const uint64_t *missing, spoor_error *error)
{
    spoor_arena scratch = {0};
    const branches self = {tree, SPOOR_NEW(&scratch, uint32_t, tree->num_nodes),
                           SPOOR_NEW(&scratch, uint32_t, tree->num_nodes),
                           SPOOR_NEW(&scratch, bool, tree->num_nodes),
                           SPOOR_NEW(&scratch, bool, tree->num_nodes)};
    double *lists = SPOOR_NEW(&evidence->arena, double, 2 * tree->num_tips);
    spoor_allele_tree *split =
        scratch.failed || lists == NULL ? NULL : spoor_allele_evidence_extend(evidence);
    if (split != NULL) {
        spoor_local_tree_count(tree, derived, self.carriers);
        if (missing != NULL) {
            spoor_local_tree_count(tree, missing, self.unknown);
        }
        const size_t stem = find_stem(&self, &split->misfits);
        split->derived = (spoor_allele_class){lists, 0, lists + tree->num_tips};
        const size_t carriers = tree->nodes[stem].tips;
        split->ancestral =
            (spoor_allele_class){lists + carriers, 0, split->derived.ages + carriers};
        split_tree(&self, stem, split);
        spoor_allele_class *sides[] = {&split->derived, &split->ancestral};
        for (size_t side = 0; side < SPOOR_COUNT(sides); side++) {
            spoor_sort_reals(sides[side]->times, sides[side]->num_times);
            spoor_sort_reals(sides[side]->ages, sides[side]->num_ancient);
        }
    }
    spoor_arena_free(&scratch);
    return split == NULL ? spoor_no_memory(error) : SPOOR_OK;
}

void spoor_allele_evidence_free(spoor_allele_evidence *evidence)
{
    free(evidence->trees);
    free(evidence->calls);
    spoor_arena_free(&evidence->arena);
    *evidence = (spoor_allele_evidence){0};
}
