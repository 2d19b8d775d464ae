#include "arg/dating.h"

#include "base/numeric.h"
#include "model/tree_walk.h"

/* These were tuned on simulations with and without sweeps. The time is in units of the
 * population's size. */
#define RECENT_TIME 0.3
#define COALESCENT_WEIGHT 0.6
#define MOST_RECOMBINATION 3 /* In one column, over the mean mutation rate of a column. */
enum {
    PASSES_FOR_A_DRAW = 4,
    PASSES_FOR_A_MEAN = 28
};

/* Keeps a parent and its child apart through any rounding. */
#define LEAST_LOG_GAP 1e-9

typedef struct {
    int32_t node;
    uint32_t mutations;
} neighbour;

/* A node's children are neighbours first_child .. first_parent - 1, and its parents follow. */
typedef struct {
    uint32_t first_child, first_parent;
    double exposure; /* Events expected for each generation that it grows older. */
    double anchor;   /* The logarithm of the time that threading gave it. */
    double log_sum;
} node_links;

typedef struct {
    double time, log_time;
} moment;

typedef struct {
    node_links *nodes; /* And one that marks the end. */
    neighbour *neighbours;
    moment *moments; /* By node. */
    double *breaks;  /* Recombinations per generation, left of each border. */
    const spoor_node_demes *demes;
    double log_edge[SPOOR_LEVELS + 1]; /* The last is infinite. */
    double recent;
    spoor_random *random;
} dater;

int spoor_count_edge_mutations(const spoor_trees *trees, uint32_t *counts, spoor_error *error)
{
    spoor_tree_walk walk;
    const int status = spoor_tree_walk_start(&walk, trees, error);
    int32_t counted = SPOOR_NONE;
    for (size_t index = 0; status == SPOOR_OK && index < trees->num_mutations; index++) {
        const spoor_mutation mutation = trees->mutations[index];
        spoor_tree_walk_seek(&walk, trees->sites[mutation.site].position);
        if (mutation.site != counted && walk.links[mutation.node].parent != SPOOR_NONE) {
            counts[walk.links[mutation.node].edge]++;
            counted = mutation.site;
        }
    }
    spoor_tree_walk_free(&walk);
    return status;
}

/* Between two SNPs, threading finds one recombination at most. To expect more, in a hotspot or a
 * gap, would make every node there young, as a sweep does. */
static void sum_breaks(const spoor_column_border *borders, size_t num_columns, double *breaks_out)
{
    const double most = MOST_RECOMBINATION * (borders[num_columns].mutation - borders[0].mutation) /
                        (double) num_columns;
    for (size_t column = 0; column < num_columns; column++) {
        const spoor_column_border *ends = &borders[column];
        breaks_out[column + 1] =
            breaks_out[column] + fmin(ends[1].recombination - ends[0].recombination, most);
    }
}

static void link_nodes(const dater *self, const spoor_variants *variants, size_t first_column,
                       const spoor_trees *trees, const uint32_t *mutations)
{
    node_links *nodes = self->nodes;
    for (const spoor_edge *edge = trees->edges; edge < trees->edges + trees->num_edges; edge++) {
        nodes[edge->parent].first_child++;
        nodes[edge->child].first_parent++;
    }
    /* Each index starts at the end of its range, and is counted down as the range is filled. */
    uint32_t total = 0;
    for (size_t node = 0; node <= trees->num_nodes; node++) {
        nodes[node].first_child = total += nodes[node].first_child;
        nodes[node].first_parent = total += nodes[node].first_parent;
    }
    for (size_t index = 0; index < trees->num_edges; index++) {
        const spoor_edge edge = trees->edges[index];
        const double rate = spoor_edge_mutation_rate(variants, first_column, edge) +
                            self->breaks[(size_t) edge.right] - self->breaks[(size_t) edge.left];
        nodes[edge.parent].exposure += rate;
        nodes[edge.child].exposure -= rate;
        self->neighbours[--nodes[edge.parent].first_child] =
            (neighbour){edge.child, mutations[index]};
        self->neighbours[--nodes[edge.child].first_parent] =
            (neighbour){edge.parent, mutations[index]};
    }
}

/* A node's density is the product of four terms: the mutations and recombinations on its edges; a
 * pairwise coalescent; its time, for the recombination that ends it; and a normal in log time
 * about the anchor. The anchor holds what threading read from the length of shared haplotypes,
 * which the other terms would lose. Recent nodes often end where no recombination was, so
 * the third term is flat among them. */
static void move_node(const dater *self, size_t node)
{
    const node_links *links = &self->nodes[node];
    const neighbour *children = self->neighbours + links->first_child;
    const neighbour *parents = self->neighbours + links->first_parent;
    const neighbour *end = self->neighbours + links[1].first_child;
    double low = self->demes == NULL ? -INFINITY : self->log_edge[self->demes[node].floor];
    double high = self->demes == NULL ? INFINITY : self->log_edge[self->demes[node].ceiling];
    for (const neighbour *child = children; child < parents; child++) {
        low = SPOOR_MAX(low, self->moments[child->node].log_time);
    }
    for (const neighbour *parent = parents; parent < end; parent++) {
        high = SPOOR_MIN(high, self->moments[parent->node].log_time);
    }
    const moment old = self->moments[node];
    const double uniform = spoor_random_uniform(self->random);
    const double log_time =
        high - low < 1.5 ? low + uniform * (high - low) : old.log_time + 2 * uniform - 1;
    if (!(log_time > low + LEAST_LOG_GAP && log_time < high - LEAST_LOG_GAP)) {
        return;
    }
    const double time = exp(log_time);
    double ratio = (time + self->recent) / (old.time + self->recent);
    for (const neighbour *other = children; other < end; other++) {
        if (other->mutations > 0) {
            const double there = self->moments[other->node].time;
            ratio *= __builtin_powi((time - there) / (old.time - there), (int) other->mutations);
        }
    }
    const double shift = log_time - old.log_time;
    const double pull = shift * (log_time + old.log_time - 2 * links->anchor);
    if (spoor_random_uniform(self->random) <
        ratio * exp(shift - pull - links->exposure * (time - old.time))) {
        self->moments[node] = (moment){time, log_time};
    }
}

static void run_chain(const dater *self, const spoor_levels *levels, bool sampled,
                      spoor_trees *trees)
{
    const int passes = sampled ? PASSES_FOR_A_DRAW : PASSES_FOR_A_MEAN;
    const int burn_in = sampled ? passes - 1 : passes / 4;
    for (size_t node = 0; node < trees->num_nodes; node++) {
        const double time = trees->nodes[node].time;
        self->nodes[node].anchor = log(time);
        const size_t level = spoor_level_of(levels, time);
        const double *rate = self->demes == NULL
                                 ? levels->rate
                                 : levels->structure->rate[trees->nodes[node].population];
        self->nodes[node].exposure += COALESCENT_WEIGHT * rate[level];
        self->moments[node] = (moment){time, self->nodes[node].anchor};
    }
    for (int pass = 0; pass < passes; pass++) {
        for (size_t node = trees->num_samples; node < trees->num_nodes; node++) {
            move_node(self, node);
            self->nodes[node].log_sum += pass < burn_in ? 0 : self->moments[node].log_time;
        }
    }
    for (size_t node = trees->num_samples; node < trees->num_nodes; node++) {
        trees->nodes[node].time = exp(self->nodes[node].log_sum / (passes - burn_in));
    }
}

int spoor_date_nodes(const spoor_variants *variants, size_t first_column,
                     const spoor_levels *levels, const spoor_node_demes *demes, bool sampled,
                     spoor_random *random, spoor_trees *trees, spoor_error *error)
{
    spoor_arena arena = {0};
    dater self = {
        .nodes = SPOOR_NEW(&arena, node_links, trees->num_nodes + 1),
        .neighbours = SPOOR_NEW(&arena, neighbour, 2 * trees->num_edges),
        .moments = SPOOR_NEW(&arena, moment, trees->num_nodes),
        .breaks = SPOOR_NEW(&arena, double, (size_t) trees->length + 1),
        .demes = demes,
        .recent = RECENT_TIME * levels->size,
        .random = random,
    };
    for (size_t level = 0; level <= SPOOR_LEVELS; level++) {
        self.log_edge[level] = level < SPOOR_LEVELS ? log(levels->edge[level]) : INFINITY;
    }
    uint32_t *mutations = SPOOR_NEW(&arena, uint32_t, trees->num_edges);
    const int status =
        arena.failed ? spoor_no_memory(error) : spoor_count_edge_mutations(trees, mutations, error);
    if (status == SPOOR_OK) {
        sum_breaks(variants->borders + first_column, (size_t) trees->length, self.breaks);
        link_nodes(&self, variants, first_column, trees, mutations);
        run_chain(&self, levels, sampled, trees);
    }
    spoor_arena_free(&arena);
    return status;
}
