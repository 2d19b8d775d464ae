/* The demes of a partial ARG's lineages, as a genealogy's migrations and populations. */
#pragma once

#include "arg/partial_arg.h"

/* What the demes say of a node. It must stay between two edges of levels: above the split or the
 * migration that lets its children meet, and below any migration of its own. */
typedef struct {
    spoor_deme_path below; /* Of one lineage that leads to it. */
    uint8_t floor, ceiling;
} spoor_node_demes;

/* If the partial ARG has a structure, give the genealogy that was exported from it its migrations
 * and populations, and finish it again. *demes is by node, and is reallocated; the caller frees it.
 */
int spoor_migrations_export(const spoor_partial_arg *partial_arg, spoor_trees *trees,
                            spoor_node_demes **demes, spoor_error *error);

/* Give each node the deme in which it lies at its present time. */
void spoor_place_nodes(const spoor_levels *levels, const spoor_node_demes *demes,
                       spoor_trees *trees);
