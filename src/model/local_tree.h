/* One tree, cut down to the ancestors of some samples. Start from {0}; it may be filled again and
 * again without new allocations. */
#pragma once

#include "model/tree_walk.h"

typedef struct {
    double time;
    int32_t parent;   /* A later node, or SPOOR_NONE for a root. */
    uint32_t tips;    /* At or below this node. */
    int32_t original; /* Its number in the genealogy. */
} spoor_local_node;

/* The tips come first, in the order given, and then the nodes at which their lineages meet, from
 * young to old. A node may have more than two children. A sample that is the ancestor of another
 * appears twice: as a tip, and as that tip's parent of the same age. */
typedef struct {
    spoor_local_node *nodes;
    size_t num_tips, num_nodes, num_roots;

    struct spoor_local_scratch *scratch;
} spoor_local_tree;

/* Fill `tree` from the present tree of a walk. `tips` lists distinct nodes. */
int spoor_local_tree_take(spoor_local_tree *tree, const spoor_tree_walk *walk, const int32_t *tips,
                          size_t num_tips, spoor_error *error);

/* The same for the tree at one coordinate, at the cost of a walk up to there. */
int spoor_local_tree_at(spoor_local_tree *tree, const spoor_trees *trees, double coordinate,
                        const int32_t *tips, size_t num_tips, spoor_error *error);

/* Count, for each node, the tips below it whose bit is set in `row`. */
void spoor_local_tree_count(const spoor_local_tree *tree, const uint64_t *row,
                            uint32_t *counts_out);

void spoor_local_tree_free(spoor_local_tree *tree);
