/* The tracts that a genealogy's migrations imply, as `sim --save-tracts` gives the true ones. */
#pragma once

#include "model/table.h"
#include "model/trees.h"

extern const spoor_column spoor_tree_tract_columns[];

/* Add a row for each stretch of a haplotype whose lineage migrated. The genealogy is the contig's;
 * `draw` is 0 for a best estimate. */
int spoor_add_tree_tracts(const spoor_contig *contig, const spoor_trees *trees, size_t draw,
                          spoor_table *table, spoor_error *error);
