/* The local tree at one position, as rows for a figure. */
#pragma once

#include "arg/infer.h"
#include "model/local_tree.h"
#include "model/table.h"

/* The best estimate, from just the data that bear on the position. */
int spoor_infer_near(const spoor_contig *contig, const spoor_arg_request *request, int64_t position,
                     spoor_trees *trees_out, spoor_error *error);

/* Of all the samples. */
int spoor_whole_tree_at(const spoor_trees *trees, int64_t position, spoor_local_tree *tree,
                        spoor_error *error);

/* Add a spoor_node_row for each node of that tree. */
int spoor_add_node_rows(const spoor_contig *contig, const spoor_trees *trees, int64_t position,
                        int64_t rank, spoor_table *rows, spoor_error *error);

/* The most haplotypes of each panel, evenly spaced, that a region's tree has. */
size_t spoor_region_tips(const spoor_contig *contig);

/* The sizes over time that the trees around a position imply. Finding them costs twice what a tree
 * does, so one history serves all of a population's regions. The caller frees it. */
int spoor_sizes_near(const spoor_contig *contig, const spoor_biology_settings *biology,
                     uint64_t seed, int64_t position, spoor_demography *history_out,
                     spoor_error *error);

/* Add the rows of the tree at `peak`, which is inferred from phased haplotypes. */
int spoor_region_tree(const spoor_contig *contig, const spoor_biology_settings *biology,
                      uint64_t seed, int64_t peak, int64_t rank, spoor_table *rows,
                      spoor_error *error);
