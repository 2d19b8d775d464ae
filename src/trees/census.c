#include "trees/census.h"

#include <stdlib.h>

int spoor_tip_census_start(spoor_tip_census *census, const spoor_trees *trees, size_t num_groups,
                           spoor_error *error)
{
    const size_t count = trees->num_nodes * num_groups;
    *census = (spoor_tip_census){.num_groups = num_groups,
                                 .below = calloc(count + 1, sizeof(uint32_t)),
                                 .own = calloc(count + 1, sizeof(uint32_t))};
    return census->below == NULL || census->own == NULL
               ? spoor_no_memory(error)
               : spoor_tree_walk_start(&census->walk, trees, error);
}

void spoor_tip_census_enrol(spoor_tip_census *census, int32_t node, size_t group)
{
    census->own[(size_t) node * census->num_groups + group] = 1;
    census->below[(size_t) node * census->num_groups + group] = 1;
}

/* Count a node's tips afresh, and go on up for as long as that changes anything. */
static void recount(const spoor_tip_census *census, int32_t node)
{
    const spoor_tree_links *links = census->walk.links;
    for (bool changed = true; changed && node != SPOOR_NONE; node = links[node].parent) {
        changed = false;
        for (size_t group = 0; group < census->num_groups; group++) {
            uint32_t count = spoor_tips_at(census, node)[group];
            for (int32_t child = links[node].first_child; child != SPOOR_NONE;
                 child = links[child].next_sibling) {
                count += spoor_tips_below(census, child)[group];
            }
            uint32_t *kept = &census->below[(size_t) node * census->num_groups + group];
            changed |= *kept != count;
            *kept = count;
        }
    }
}

bool spoor_tip_census_seek(spoor_tip_census *census, double coordinate)
{
    const spoor_tree_walk before = census->walk;
    const spoor_trees *trees = before.trees;
    spoor_tree_walk_seek(&census->walk, coordinate);
    for (size_t place = before.removed; place < census->walk.removed; place++) {
        recount(census, trees->edges[trees->removal[place]].parent);
    }
    for (size_t place = before.inserted; place < census->walk.inserted; place++) {
        recount(census, trees->edges[trees->insertion[place]].parent);
    }
    return census->walk.right != before.right;
}

void spoor_tip_census_free(spoor_tip_census *census)
{
    spoor_tree_walk_free(&census->walk);
    free(census->below);
    free(census->own);
    *census = (spoor_tip_census){0};
}
