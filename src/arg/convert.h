/* Between partial ARGs and tables of edges. The tables count in the columns of the strip. */
#pragma once

#include "arg/partial_arg.h"

/* Fill a cleared genealogy with the nodes and edges of a complete partial ARG, and finish it. */
int spoor_partial_arg_export(const spoor_partial_arg *partial_arg, spoor_trees *trees_out,
                             spoor_error *error);

/* Give an empty partial ARG its first `count` ranks as they are in `trees`, whose samples are the
 * haplotypes and whose mutations spoor_mutations_place made. Each branch goes to the lineage of
 * the lowest rank below it. The populations of any migrations are the structure's demes. */
int spoor_partial_arg_import(spoor_partial_arg *partial_arg, const spoor_trees *trees,
                             uint32_t count, spoor_error *error);
