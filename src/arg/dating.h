/* Dating the nodes of a genealogy that counts in columns and has its mutations. Both steps keep
 * every parent above its children; finish the genealogy again before it is written. `demes`
 * is NULL unless the levels have a structure. */
#pragma once

#include "arg/migrations.h"
#include "base/random.h"

/* Move each node between its children and parents by Metropolis steps, and leave it at the last
 * time drawn or, unless `sampled`, at their geometric mean. */
int spoor_date_nodes(const spoor_variants *variants, size_t first_column,
                     const spoor_levels *levels, const spoor_node_demes *demes, bool sampled,
                     spoor_random *random, spoor_trees *trees, spoor_error *error);

/* Stretch the axis of time, alike along the whole genealogy, until each period holds as many
 * mutations as its branches should. This repairs a wrong history and leaves local bursts. */
int spoor_rescale_times(const spoor_variants *variants, size_t first_column,
                        const spoor_levels *levels, const spoor_node_demes *demes,
                        spoor_trees *trees, spoor_error *error);

/* The mutations to be seen on an edge for each generation of its length. Those on a tip are lost
 * with its missing calls. */
static inline double spoor_edge_mutation_rate(const spoor_variants *variants, size_t first_column,
                                              spoor_edge edge)
{
    const spoor_column_border *borders = variants->borders + first_column;
    const bool is_tip = (uint32_t) edge.child < variants->panel.num_haplotypes;
    return (borders[(size_t) edge.right].mutation - borders[(size_t) edge.left].mutation) *
           (is_tip ? 1 - variants->missing_share[edge.child] : 1);
}

/* Count the mutations on each edge, into zeroed counts. Of several at a site only the highest
 * counts: the rest are mostly errors, of the calls or of the tree. */
int spoor_count_edge_mutations(const spoor_trees *trees, uint32_t *counts, spoor_error *error);
