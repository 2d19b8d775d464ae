/* Checking, sorting and indexing the tables of a genealogy. */
#include <stdlib.h>

#include "base/numeric.h"
#include "base/order.h"
#include "model/trees.h"

/* Sites are rounded to positions, which doubles hold exactly below this. */
#define LONGEST_SEQUENCE 1e15

enum {
    LOOKAHEAD = 48 /* Edges are stored by age, so in the order of an index each misses the cache. */
};

typedef struct {
    spoor_keyed_row *rows, *spare;
    int32_t *rank; /* Of a node or a site. */
} sorter;

static bool is_row(int32_t row, size_t count)
{
    return row >= 0 && (size_t) row < count;
}

static int check_nodes(const spoor_trees *trees, spoor_error *error)
{
    for (size_t index = 0; index < trees->num_nodes; index++) {
        const spoor_node node = trees->nodes[index];
        if (!isfinite(node.time)) {
            return spoor_fail(error, SPOOR_ERR_DATA, "node %zu has no finite time", index);
        }
        if ((node.population != SPOOR_NONE && !is_row(node.population, trees->populations.count)) ||
            (node.individual != SPOOR_NONE && !is_row(node.individual, trees->num_individuals))) {
            return spoor_fail(error, SPOOR_ERR_DATA,
                              "node %zu has a population or individual that does not exist", index);
        }
    }
    return SPOOR_OK;
}

static int check_edges(const spoor_trees *trees, spoor_error *error)
{
    for (size_t index = 0; index < trees->num_edges; index++) {
        const spoor_edge edge = trees->edges[index];
        const char *fault = NULL;
        if (!is_row(edge.parent, trees->num_nodes) || !is_row(edge.child, trees->num_nodes)) {
            fault = "joins a node that does not exist";
        } else if (!(edge.left >= 0 && edge.left < edge.right && edge.right <= trees->length)) {
            fault = "is empty or lies outside the sequence";
        } else if (trees->nodes[edge.parent].time <= trees->nodes[edge.child].time) {
            fault = "has a parent that is no older than its child";
        }
        if (fault != NULL) {
            return spoor_fail(error, SPOOR_ERR_DATA, "edge %zu %s", index, fault);
        }
    }
    return SPOOR_OK;
}

static int check_sites(const spoor_trees *trees, spoor_error *error)
{
    for (size_t site = 0; site < trees->num_sites; site++) {
        if (!(trees->sites[site].position >= 0 && trees->sites[site].position < trees->length)) {
            return spoor_fail(error, SPOOR_ERR_DATA, "site %zu lies outside the sequence", site);
        }
    }
    for (size_t index = 0; index < trees->num_mutations; index++) {
        const spoor_mutation mutation = trees->mutations[index];
        if (!is_row(mutation.site, trees->num_sites) || !is_row(mutation.node, trees->num_nodes)) {
            return spoor_fail(error, SPOOR_ERR_DATA,
                              "mutation %zu has a site or node that does not exist", index);
        }
    }
    return SPOOR_OK;
}

static int check_migrations(const spoor_trees *trees, spoor_error *error)
{
    for (size_t index = 0; index < trees->num_migrations; index++) {
        const spoor_tree_migration row = trees->migrations[index];
        if (!is_row(row.node, trees->num_nodes) || !is_row(row.source, trees->populations.count) ||
            !is_row(row.dest, trees->populations.count) || !isfinite(row.time) ||
            !(row.left >= 0 && row.left < row.right && row.right <= trees->length)) {
            return spoor_fail(error, SPOOR_ERR_DATA,
                              "migration %zu has a node, population, time or place that does not "
                              "exist",
                              index);
        }
    }
    return SPOOR_OK;
}

/* Sort the rows by `key`, an expression of `row`, keeping their present order among equals. */
#define ORDER_BY(sorter, count, key_of_row)                       \
    do {                                                          \
        for (size_t place = 0; place < (count); place++) {        \
            const int32_t row = (sorter)->rows[place].row;        \
            (sorter)->rows[place].key = (uint64_t) (key_of_row);  \
        }                                                         \
        spoor_order_rows((sorter)->rows, (sorter)->spare, count); \
    } while (0)

static void start_order(const sorter *order, size_t count)
{
    for (size_t row = 0; row < count; row++) {
        order->rows[row].row = (int32_t) row;
    }
}

static void record_ranks(const sorter *order, size_t count)
{
    for (size_t place = 0; place < count; place++) {
        order->rank[order->rows[place].row] = (int32_t) place;
    }
}

/* Move the rows of a table into the sorter's order. */
static bool rearrange(const sorter *order, void *table, size_t count, size_t size)
{
    size_t first = 0;
    while (first < count && (size_t) order->rows[first].row == first) {
        first++;
    }
    if (first == count) {
        return true;
    }
    char *copy = malloc(count * size);
    if (copy == NULL) {
        return false;
    }
    memcpy(copy, table, count * size);
    for (size_t place = first; place < count; place++) {
        memcpy((char *) table + place * size, copy + (size_t) order->rows[place].row * size, size);
    }
    free(copy);
    return true;
}

static bool edges_are_sorted(const spoor_trees *trees)
{
    for (size_t index = 1; index < trees->num_edges; index++) {
        const spoor_edge before = trees->edges[index - 1];
        const spoor_edge edge = trees->edges[index];
        const double earlier = trees->nodes[before.parent].time;
        const double time = trees->nodes[edge.parent].time;
        if (earlier != time                ? earlier > time
            : before.parent != edge.parent ? before.parent > edge.parent
            : before.child != edge.child   ? before.child > edge.child
                                           : before.left > edge.left) {
            return false;
        }
    }
    return true;
}

static bool sort_edges(spoor_trees *trees, const sorter *order)
{
    if (edges_are_sorted(trees)) {
        return true;
    }
    start_order(order, trees->num_nodes);
    ORDER_BY(order, trees->num_nodes, spoor_real_key(trees->nodes[row].time));
    record_ranks(order, trees->num_nodes);
    const spoor_edge *edges = trees->edges;
    start_order(order, trees->num_edges);
    ORDER_BY(order, trees->num_edges, spoor_real_key(edges[row].left));
    ORDER_BY(order, trees->num_edges,
             (uint64_t) order->rank[edges[row].parent] * trees->num_nodes + edges[row].child);
    return rearrange(order, trees->edges, trees->num_edges, sizeof(spoor_edge));
}

/* Whether `rows` lists the edges by their left end and then by number, or by their right end and
 * then by falling number. No edge can then be listed twice. */
static bool is_index(const spoor_trees *trees, const int32_t *rows, bool by_right)
{
    bool rises = rows != NULL;
    double last = -1;
    for (size_t place = 0; rises && place < trees->num_edges; place++) {
        if (!is_row(rows[place], trees->num_edges)) {
            return false;
        }
        const int32_t soon = rows[SPOOR_MIN(place + LOOKAHEAD, trees->num_edges - 1)];
        __builtin_prefetch(&trees->edges[is_row(soon, trees->num_edges) ? soon : 0]);
        const double end =
            by_right ? trees->edges[rows[place]].right : trees->edges[rows[place]].left;
        const int32_t before = rows[place - (place > 0)];
        rises = (end > last) |
                ((end == last) & (by_right ? rows[place] < before : rows[place] > before));
        last = end;
    }
    return rises;
}

static bool index_edges(spoor_trees *trees, const int32_t *insertion, const int32_t *removal,
                        const sorter *order)
{
    const size_t count = trees->num_edges;
    if (!SPOOR_RESIZE(trees->insertion, count) || !SPOOR_RESIZE(trees->removal, count)) {
        return false;
    }
    if (is_index(trees, insertion, false) && is_index(trees, removal, true)) {
        memcpy(trees->insertion, insertion, count * sizeof(*insertion));
        memcpy(trees->removal, removal, count * sizeof(*removal));
        return true;
    }
    start_order(order, count);
    ORDER_BY(order, count, spoor_real_key(trees->edges[row].left));
    for (size_t place = 0; place < count; place++) {
        trees->insertion[place] = order->rows[place].row;
        order->rows[place].row = (int32_t) (count - 1 - place);
    }
    ORDER_BY(order, count, spoor_real_key(trees->edges[row].right));
    for (size_t place = 0; place < count; place++) {
        trees->removal[place] = order->rows[place].row;
    }
    return true;
}

static uint64_t age_key(const spoor_trees *trees, const spoor_mutation *mutation)
{
    return ~spoor_real_key(isnan(mutation->time) ? trees->nodes[mutation->node].time
                                                 : mutation->time);
}

static bool sites_are_sorted(const spoor_trees *trees)
{
    bool sorted = true;
    for (size_t site = 1; sorted && site < trees->num_sites; site++) {
        sorted = trees->sites[site - 1].position <= trees->sites[site].position;
    }
    for (size_t index = 1; sorted && index < trees->num_mutations; index++) {
        const spoor_mutation *own = &trees->mutations[index];
        sorted = own[-1].site != own->site ? own[-1].site < own->site
                                           : age_key(trees, own - 1) <= age_key(trees, own);
    }
    return sorted;
}

static bool sort_sites(spoor_trees *trees, const sorter *order)
{
    if (sites_are_sorted(trees)) {
        return true;
    }
    start_order(order, trees->num_sites);
    ORDER_BY(order, trees->num_sites, spoor_real_key(trees->sites[row].position));
    record_ranks(order, trees->num_sites);
    if (!rearrange(order, trees->sites, trees->num_sites, sizeof(spoor_tree_site))) {
        return false;
    }
    spoor_mutation *mutations = trees->mutations;
    start_order(order, trees->num_mutations);
    ORDER_BY(order, trees->num_mutations, order->rank[mutations[row].site]);
    for (size_t first = 0, end = 0; first < trees->num_mutations; first = end) {
        while (end < trees->num_mutations && order->rows[end].key == order->rows[first].key) {
            end++;
        }
        const sorter at_site = {order->rows + first, order->spare};
        ORDER_BY(&at_site, end - first, age_key(trees, &mutations[row]));
    }
    for (size_t index = 0; index < trees->num_mutations; index++) {
        mutations[index].site = order->rank[mutations[index].site];
    }
    return rearrange(order, mutations, trees->num_mutations, sizeof(spoor_mutation));
}

static bool sort_migrations(spoor_trees *trees, const sorter *order)
{
    start_order(order, trees->num_migrations);
    ORDER_BY(order, trees->num_migrations, spoor_real_key(trees->migrations[row].time));
    return rearrange(order, trees->migrations, trees->num_migrations, sizeof(*trees->migrations));
}

/* What only sorted tables show. `reached` is zero for each node. */
static int check_overlaps(const spoor_trees *trees, double *reached, spoor_error *error)
{
    for (size_t place = 0; place < trees->num_edges; place++) {
        const spoor_edge *edge = &trees->edges[trees->insertion[place]];
        __builtin_prefetch(
            &trees->edges[trees->insertion[SPOOR_MIN(place + LOOKAHEAD, trees->num_edges - 1)]]);
        if (reached[edge->child] > edge->left) {
            return spoor_fail(error, SPOOR_ERR_DATA, "node %d has two parents at position %.15g",
                              edge->child, edge->left);
        }
        reached[edge->child] = edge->right;
    }
    for (size_t site = 1; site < trees->num_sites; site++) {
        if (trees->sites[site].position == trees->sites[site - 1].position) {
            return spoor_fail(error, SPOOR_ERR_DATA, "two sites share position %.15g",
                              trees->sites[site].position);
        }
    }
    return SPOOR_OK;
}

int spoor_trees_finish(spoor_trees *trees, spoor_error *error)
{
    return spoor_trees_finish_indexed(trees, NULL, NULL, error);
}

int spoor_trees_finish_indexed(spoor_trees *trees, const int32_t *insertion, const int32_t *removal,
                               spoor_error *error)
{
    if (trees->failed || trees->arena.failed) {
        return spoor_no_memory(error);
    }
    if (!(trees->length > 0 && trees->length < LONGEST_SEQUENCE)) {
        return spoor_fail(error, SPOOR_ERR_DATA, "the sequence length is %g", trees->length);
    }
    if (check_nodes(trees, error) || check_edges(trees, error) || check_sites(trees, error) ||
        check_migrations(trees, error)) {
        return error->status;
    }
    const size_t most_ranked = SPOOR_MAX(trees->num_nodes, trees->num_sites);
    const size_t most_rows =
        SPOOR_MAX(SPOOR_MAX(trees->num_edges, trees->num_mutations), trees->num_migrations);
    spoor_arena arena = {0};
    const sorter order = {
        .rows = SPOOR_NEW(&arena, spoor_keyed_row, SPOOR_MAX(most_rows, most_ranked)),
        .spare = SPOOR_NEW(&arena, spoor_keyed_row, SPOOR_MAX(most_rows, most_ranked)),
        .rank = SPOOR_NEW(&arena, int32_t, most_ranked),
    };
    double *reached = SPOOR_NEW(&arena, double, trees->num_nodes);
    const bool sorted = !arena.failed && sort_edges(trees, &order) &&
                        index_edges(trees, insertion, removal, &order) &&
                        sort_sites(trees, &order) && sort_migrations(trees, &order);
    const int status = sorted ? check_overlaps(trees, reached, error) : spoor_no_memory(error);
    spoor_arena_free(&arena);
    return status;
}
