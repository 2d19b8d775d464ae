#include "arg/dating.h"
#include "base/order.h"

enum {
    /* More slices follow a history more closely, and each is noisier. */
    MOST_SLICES = 100,
    LEAST_QUOTA = 200, /* Of mutations in a slice. */
    PRIOR_COUNT = 50   /* Mutations that back the present times, so a short region barely moves. */
};

/* At a node: the change in mutations for each generation, as expected and as placed. */
typedef struct {
    double expected, placed;
} density;

static double fill_densities(const spoor_trees *trees, const uint32_t *mutations,
                             const spoor_variants *variants, size_t first_column, density *steps)
{
    double total = 0;
    for (size_t index = 0; index < trees->num_edges; index++) {
        const spoor_edge edge = trees->edges[index];
        const double length = trees->nodes[edge.parent].time - trees->nodes[edge.child].time;
        const density own = {spoor_edge_mutation_rate(variants, first_column, edge),
                             mutations[index] / length};
        steps[edge.child].expected += own.expected;
        steps[edge.child].placed += own.placed;
        steps[edge.parent].expected -= own.expected;
        steps[edge.parent].placed -= own.placed;
        total += own.expected * length;
    }
    return total;
}

/* That of the oldest sample, or of the oldest split or migration that holds a node. */
static double oldest_known_time(const spoor_levels *levels, const spoor_node_demes *demes,
                                const spoor_trees *trees)
{
    double oldest = 0;
    for (size_t sample = 0; sample < trees->num_samples; sample++) {
        oldest = fmax(oldest, trees->nodes[trees->samples[sample]].time);
    }
    for (size_t node = 0; demes != NULL && node < trees->num_nodes; node++) {
        const size_t level =
            demes[node].ceiling < SPOOR_LEVELS ? demes[node].ceiling : demes[node].floor;
        oldest = fmax(oldest, levels->edge[level]);
    }
    return oldest;
}

/* Cut the time above `known` into slices that each expect `quota` mutations, and stretch each in
 * turn. */
static void stretch_slices(spoor_trees *trees, const spoor_keyed_row *by_time, const density *steps,
                           double known, double quota)
{
    density now = {0};
    density within = {0};
    double last = known;
    double old_start = known;
    double new_start = known;
    for (size_t place = 0, first = 0; place < trees->num_nodes; place++) {
        const int32_t node = by_time[place].row;
        const double time = fmax(trees->nodes[node].time, known);
        first = time > known ? first : place + 1;
        within.expected += now.expected * (time - last);
        within.placed += now.placed * (time - last);
        now = (density){now.expected + steps[node].expected, now.placed + steps[node].placed};
        last = time;
        if (within.expected >= quota || place + 1 == trees->num_nodes) {
            const double factor =
                (fmax(within.placed, 0) + PRIOR_COUNT) / (within.expected + PRIOR_COUNT);
            for (; first <= place; first++) {
                double *moved = &trees->nodes[by_time[first].row].time;
                *moved = new_start + factor * (*moved - old_start);
            }
            new_start += factor * (time - old_start);
            old_start = time;
            within = (density){0};
        }
    }
}

int spoor_rescale_times(const spoor_variants *variants, size_t first_column,
                        const spoor_levels *levels, const spoor_node_demes *demes,
                        spoor_trees *trees, spoor_error *error)
{
    spoor_arena arena = {0};
    uint32_t *mutations = SPOOR_NEW(&arena, uint32_t, trees->num_edges);
    density *steps = SPOOR_NEW(&arena, density, trees->num_nodes);
    spoor_keyed_row *by_time = SPOOR_NEW(&arena, spoor_keyed_row, 2 * trees->num_nodes);
    const int status =
        arena.failed ? spoor_no_memory(error) : spoor_count_edge_mutations(trees, mutations, error);
    if (status == SPOOR_OK) {
        const double total = fill_densities(trees, mutations, variants, first_column, steps);
        for (size_t node = 0; node < trees->num_nodes; node++) {
            by_time[node] =
                (spoor_keyed_row){spoor_real_key(trees->nodes[node].time), (int32_t) node};
        }
        spoor_order_rows(by_time, by_time + trees->num_nodes, trees->num_nodes);
        stretch_slices(trees, by_time, steps, oldest_known_time(levels, demes, trees),
                       fmax(total / MOST_SLICES, LEAST_QUOTA));
    }
    spoor_arena_free(&arena);
    return status;
}
