/* The one tree that SMC' keeps, and the move that takes it to the next. Each branch remembers the
 * states that it passes through. Start from {0}; resetting reuses the memory. */
#pragma once

#include "model/trees.h"
#include "sim/smc/age_list.h"
#include "sim/smc/hazards.h"
#include "sim/sum_tree.h"

typedef struct {
    double time;
    uint32_t state; /* From then on. */
} spoor_move;

typedef struct {
    uint32_t first_state;
    spoor_move *moves;
    size_t count, capacity;
} spoor_route;

typedef struct {
    double time;
    int32_t parent, children[2];
    bool stale; /* Its haplotypes have changed since they were cached; so have its ancestors'. */
    bool lags;  /* The same, but its ancestors were brought up to date without it. */
} spoor_smc_node;

/* Leaves come first. */
typedef struct {
    const spoor_hazards *hazards;
    spoor_random *random;
    double distance; /* From the selected site, in Morgans. */
    bool failed;     /* Memory ran out. */

    size_t num_leaves;
    int32_t root;
    spoor_smc_node *nodes;
    spoor_route *routes; /* Of the branch above each node. */
    size_t capacity;
    spoor_route floating;

    spoor_age_list ages;    /* Of the inner nodes so far. */
    spoor_sum_tree lengths; /* By inner node, of the two branches below it. */
} spoor_smc_tree;

/* A point on the branch above a node. */
typedef struct {
    int32_t node;
    double time;
} spoor_branch_point;

/* An empty tree with room for so many leaves. */
void spoor_smc_tree_reset(spoor_smc_tree *tree, size_t num_leaves);
void spoor_smc_tree_free(spoor_smc_tree *tree);

/* Let the next leaf coalesce with the tree so far. */
void spoor_smc_tree_add_leaf(spoor_smc_tree *tree, int32_t leaf, double time, uint32_t state);

/* The point at `share` of the tree's length. */
spoor_branch_point spoor_smc_tree_point(const spoor_smc_tree *tree, double share);

/* Recombine at `cut` and return where the freed lineage coalesces. If that is on its own branch the
 * shape stays, and otherwise spoor_smc_tree_regraft must follow. */
spoor_branch_point spoor_smc_tree_recombine(spoor_smc_tree *tree, spoor_branch_point cut);

/* Move `node` and its parent onto the branch at `landing`. */
void spoor_smc_tree_regraft(spoor_smc_tree *tree, int32_t node, spoor_branch_point landing);

/* Go over to the neutral timeline of the same history, and forget all backgrounds. */
void spoor_smc_tree_forget_allele(spoor_smc_tree *tree, const spoor_hazards *neutral);

static inline int32_t spoor_smc_sibling(const spoor_smc_tree *tree, int32_t node)
{
    const int32_t *children = tree->nodes[tree->nodes[node].parent].children;
    return children[0] ^ children[1] ^ node;
}
