/* The trees of a finished genealogy, one after another from the left. */
#pragma once

#include "model/trees.h"

typedef struct {
    int32_t parent, first_child, next_sibling, previous_sibling; /* SPOOR_NONE for none. */
    int32_t edge; /* The one to the parent, if there is a parent. */
} spoor_tree_links;

typedef struct {
    const spoor_trees *trees;
    double left, right;      /* Of the present tree. */
    spoor_tree_links *links; /* By node. */

    /* How much of trees->insertion and trees->removal is done. A step's edges are those between
     * the values before it and after. */
    size_t inserted, removed;
} spoor_tree_walk;

/* Start before the first tree. */
int spoor_tree_walk_start(spoor_tree_walk *walk, const spoor_trees *trees, spoor_error *error);

/* Move to the next tree; false after the last. */
bool spoor_tree_walk_next(spoor_tree_walk *walk);

/* Move right, if need be, to the tree that holds `coordinate`, or else to the last. */
void spoor_tree_walk_seek(spoor_tree_walk *walk, double coordinate);

void spoor_tree_walk_free(spoor_tree_walk *walk);

/* The node after `node` in a preorder walk of the subtree of `top`; SPOOR_NONE after the last. */
static inline int32_t spoor_tree_walk_below(const spoor_tree_walk *walk, int32_t top, int32_t node)
{
    if (walk->links[node].first_child != SPOOR_NONE) {
        return walk->links[node].first_child;
    }
    while (node != top && walk->links[node].next_sibling == SPOOR_NONE) {
        node = walk->links[node].parent;
    }
    return node == top ? SPOOR_NONE : walk->links[node].next_sibling;
}
