#include "model/tree_walk.h"

#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"

enum {
    LOOKAHEAD = 32
};

int spoor_tree_walk_start(spoor_tree_walk *walk, const spoor_trees *trees, spoor_error *error)
{
    *walk = (spoor_tree_walk){.trees = trees};
    if (!SPOOR_RESIZE(walk->links, trees->num_nodes)) {
        return spoor_no_memory(error);
    }
    memset(walk->links, SPOOR_NONE, trees->num_nodes * sizeof(*walk->links));
    return SPOOR_OK;
}

static void remove_edge(spoor_tree_links *links, const spoor_edge *edge)
{
    spoor_tree_links *child = &links[edge->child];
    if (child->previous_sibling == SPOOR_NONE) {
        links[edge->parent].first_child = child->next_sibling;
    } else {
        links[child->previous_sibling].next_sibling = child->next_sibling;
    }
    if (child->next_sibling != SPOOR_NONE) {
        links[child->next_sibling].previous_sibling = child->previous_sibling;
    }
    child->parent = child->next_sibling = child->previous_sibling = SPOOR_NONE;
}

static void insert_edge(spoor_tree_links *links, const spoor_edge *edge)
{
    const int32_t sibling = links[edge->parent].first_child;
    links[edge->child].parent = edge->parent;
    links[edge->child].next_sibling = sibling;
    links[edge->parent].first_child = edge->child;
    if (sibling != SPOOR_NONE) {
        links[sibling].previous_sibling = edge->child;
    }
}

/* Edges are stored by age but met by position, so each one and its nodes would miss the cache. */
static inline const spoor_edge *edge_at(const spoor_tree_walk *walk, const int32_t *order,
                                        size_t place)
{
    const spoor_edge *edges = walk->trees->edges;
    if (place + LOOKAHEAD < walk->trees->num_edges) {
        const spoor_edge *soon = &edges[order[place + LOOKAHEAD / 2]];
        __builtin_prefetch(&edges[order[place + LOOKAHEAD]]);
        __builtin_prefetch(&walk->links[soon->parent]);
        __builtin_prefetch(&walk->links[soon->child]);
    }
    return &edges[order[place]];
}

bool spoor_tree_walk_next(spoor_tree_walk *walk)
{
    const spoor_trees *trees = walk->trees;
    if (walk->right >= trees->length) {
        return false;
    }
    walk->left = walk->right;
    walk->right = trees->length;
    for (; walk->removed < trees->num_edges; walk->removed++) {
        const spoor_edge *edge = edge_at(walk, trees->removal, walk->removed);
        if (edge->right > walk->left) {
            walk->right = edge->right;
            break;
        }
        remove_edge(walk->links, edge);
    }
    for (; walk->inserted < trees->num_edges; walk->inserted++) {
        const spoor_edge *edge = edge_at(walk, trees->insertion, walk->inserted);
        if (edge->left > walk->left) {
            walk->right = SPOOR_MIN(walk->right, edge->left);
            break;
        }
        insert_edge(walk->links, edge);
        walk->links[edge->child].edge = trees->insertion[walk->inserted];
    }
    return true;
}

void spoor_tree_walk_seek(spoor_tree_walk *walk, double coordinate)
{
    while (walk->right <= coordinate && spoor_tree_walk_next(walk)) {
    }
}

void spoor_tree_walk_free(spoor_tree_walk *walk)
{
    free(walk->links);
    *walk = (spoor_tree_walk){0};
}
