/* The genealogy of one contig, as tskit's tables. Start from {0}, set `length`, add rows in any
 * order and call spoor_trees_finish.
 *
 * Coordinate x is the 1-based position x, as in the VCFs that tskit writes: a site at 225.0 has
 * POS 225, and a tree on [left, right) holds positions left .. right - 1. The last tree also
 * holds position `length`. Fractional sites are rounded, and those that round to 0 become 1. */
#pragma once

#include <math.h>

#include "base/names.h"
#include "model/contig.h"

/* In place of the number of a node, edge, population or individual. */
#define SPOOR_NONE (-1)

/* Rows are numbered in 32 bits. */
#define SPOOR_MOST_TREE_ROWS ((size_t) INT32_MAX - 1)

typedef struct {
    double time; /* In generations before the present. */
    int32_t population;
    int32_t individual;
} spoor_node;

typedef struct {
    double left, right;
    int32_t parent, child;
} spoor_edge;

/* A state is one character. Longer ones from a file become '0' if ancestral, then '1', '2' ... */
/* The state of an insertion or a deletion. */
#define SPOOR_NOT_A_BASE '-'

typedef struct {
    double position;
    char ancestral;
} spoor_tree_site;

typedef struct {
    double time; /* NaN if unknown. */
    int32_t site;
    int32_t node; /* The one below the mutation. */
    char derived;
} spoor_mutation;

/* Going back in time, the lineage above `node` moves from the population `source` to `dest`. */
typedef struct {
    double left, right, time;
    int32_t node, source, dest;
} spoor_tree_migration;

typedef struct spoor_trees {
    double length;
    const char *contig_name; /* NULL if unknown. */
    bool undated;            /* Times are not in generations. */
    bool unvouched;          /* Read from a file whose provenance does not show a simulation. */
    bool inferred;           /* Known to be an estimate from genotypes. */
    spoor_map map;           /* That its inference assumed; {0} if unknown. */
    double assumed_rate;     /* The mutation rate behind its times, if nobody gave one; else 0. */

    spoor_node *nodes;
    size_t num_nodes, node_capacity;
    int32_t *samples; /* The sampled nodes, in the order of the haplotypes. */
    size_t num_samples, sample_capacity;
    spoor_edge *edges;
    size_t num_edges, edge_capacity;
    spoor_tree_site *sites;
    size_t num_sites, site_capacity;
    spoor_mutation *mutations;
    size_t num_mutations, mutation_capacity;
    spoor_tree_migration *migrations;
    size_t num_migrations, migration_capacity;

    spoor_names populations;
    const char **individual_names; /* NULL, or by individual with NULL for the nameless. */
    size_t num_individuals;

    /* Edges in the order in which they enter and leave the tree, going right. */
    int32_t *insertion, *removal;

    /* Another draw for the same samples and sites, from malloc; freed with this one. */
    struct spoor_trees *next_draw;

    bool failed;       /* Memory ran out while adding rows. spoor_trees_finish reports it. */
    spoor_arena arena; /* For the names above. */
} spoor_trees;

/* Each returns the number of the new row. */
int32_t spoor_trees_add_node(spoor_trees *trees, double time);
int32_t spoor_trees_add_sample(spoor_trees *trees, double time, int32_t population,
                               int32_t individual);
int32_t spoor_trees_add_site(spoor_trees *trees, double position, char ancestral);

void spoor_trees_add_edge(spoor_trees *trees, spoor_edge edge);
void spoor_trees_add_mutation(spoor_trees *trees, spoor_mutation mutation);
void spoor_trees_add_migration(spoor_trees *trees, spoor_tree_migration migration);

/* Check every row, put all but the nodes in tskit's order, and index the edges. Nodes keep their
 * numbers. Mutations of one site on one branch stay in the order given. */
int spoor_trees_finish(spoor_trees *trees, spoor_error *error);

/* The same, taking a file's orders of the edges if they prove right. Either may be NULL. */
int spoor_trees_finish_indexed(spoor_trees *trees, const int32_t *insertion, const int32_t *removal,
                               spoor_error *error);

/* Make the haplotypes of the contig's panels the only samples, and named panels the populations,
 * followed by any others that migrations name. `nodes` has the node of each haplotype, panel after
 * panel; NULL keeps the present samples. */
int spoor_trees_adopt_panels(spoor_trees *trees, const spoor_contig *contig, const int32_t *nodes,
                             spoor_error *error);

/* The sample nodes of the population that a panel is named after, or all for a nameless one. */
const int32_t *spoor_trees_panel_samples(const spoor_trees *trees, const spoor_panel *panel);

/* The contig's genealogy and its draws, with only the kept individuals of the first panel as their
 * samples. They borrow all else, and lie in `arena`. NULL if there is none or memory ran out. */
const spoor_trees *spoor_trees_of_individuals(const spoor_contig *contig, const bool *keep,
                                              bool one_haplotype, spoor_arena *arena);

/* Whether two genealogies have the same contig, samples and sites, as draws do. */
bool spoor_trees_are_draws(const spoor_trees *first, const spoor_trees *second);

/* Remove every row and later draw, keeping the memory of the rows. */
void spoor_trees_clear(spoor_trees *trees);
void spoor_trees_free(spoor_trees *trees);

/* The first of some sorted sites that rounds to `position` or beyond, or `count`. */
size_t spoor_tree_sites_seek(const spoor_tree_site *sites, size_t count, int64_t position);

/* That of the site which rounds to the position, if there is one, as its tree may be the next. */
double spoor_trees_coordinate(const spoor_trees *trees, int64_t position);

static inline int64_t spoor_trees_position(double coordinate)
{
    return coordinate < 1 ? 1 : (int64_t) rint(coordinate);
}
