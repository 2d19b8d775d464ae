/* Between scaffolds and tables of edges. The tables count in the columns of the strip. */
#pragma once

#include "arg/scaffold.h"

/* Fill a cleared genealogy with the nodes and edges of a complete scaffold, and finish it. */
int spoor_scaffold_export(const spoor_scaffold *scaffold, spoor_trees *trees_out,
                          spoor_error *error);

/* Give an empty scaffold its first `count` ranks as they are in `trees`, whose samples are the
 * haplotypes and whose mutations spoor_mutations_place made. Each branch goes to the lineage of
 * the lowest rank below it. */
int spoor_scaffold_import(spoor_scaffold *scaffold, const spoor_trees *trees, uint32_t count,
                          spoor_error *error);
