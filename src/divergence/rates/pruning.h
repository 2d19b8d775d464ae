/* Felsenstein's pruning, on many columns at once. */
#pragma once

#include "base/kernel.h"
#include "divergence/rates/columns.h"
#include "model/phylogeny.h"

enum {
    SPOOR_SERIES_TERMS = 13
};

/* From the base at the top of a branch to that at its foot. */
typedef struct {
    double of[4][4];
} spoor_base_matrix;

/* exp(Qt) as a series in t, which serves every branch. */
typedef struct {
    spoor_base_matrix terms[SPOOR_SERIES_TERMS];
    double fastest; /* Of Q's rows. */
} spoor_rate_series;

/* A number for each base in each column of a tile. */
typedef struct {
    double of[4][SPOOR_TILE_COLUMNS];
} spoor_tile_likelihoods;

typedef struct {
    const spoor_taxon *nodes; /* Children come before their parents. */
    size_t num_nodes;
    const double *frequencies;
    const spoor_base_matrix *chances; /* By node. */
    const spoor_columns *columns;
    size_t first_tile, end_tile;
    spoor_tile_likelihoods
        *scratch; /* One for each node; for the slopes, SPOOR_SCRATCH_PER_NODE. */
} spoor_pruning;

enum {
    SPOOR_SCRATCH_PER_NODE = 6
};

/* With GC-biased gene conversion of strength `bias`. */
SPOOR_DECLARE_KERNEL(void, spoor_rate_series_fill, const double (*rates)[4], double bias,
                     spoor_rate_series *series_out);

/* For the branches above `count` nodes, with their lengths times `scale`. */
SPOOR_DECLARE_KERNEL(void, spoor_branch_chances, const spoor_rate_series *series,
                     const spoor_taxon *nodes, size_t count, double scale,
                     spoor_base_matrix *chances_out);

/* The likelihood, for each base at the root, of the tips among nodes first .. end - 1. These are
 * whole clades that hang from the root. */
SPOOR_DECLARE_KERNEL(void, spoor_prune, const spoor_pruning *pruning, size_t first, size_t end,
                     spoor_tile_likelihoods *tiles_out);

/* The log likelihood of all the columns, from those of two such parts; `other` may be NULL.
 * `logs_out`, unless NULL, gets that of each column. */
SPOOR_DECLARE_KERNEL(double, spoor_join_parts, const spoor_pruning *pruning,
                     const spoor_tile_likelihoods *one, const spoor_tile_likelihoods *other,
                     double *logs_out);

/* The log likelihood, and its slope in each of each branch's chances. Times that chance, it is the
 * expected number of columns with that pair of bases. */
SPOOR_DECLARE_KERNEL(double, spoor_pruning_slopes, const spoor_pruning *pruning,
                     spoor_base_matrix *slopes_out);

/* 1 from A or T to C or G, -1 the other way, and else 0. */
static inline int spoor_gc_gain(int from, int to)
{
    return (to == 1 || to == 2) - (from == 1 || from == 2);
}
