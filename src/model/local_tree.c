#include "model/local_tree.h"

#include "base/order.h"

/* Of each node of the genealogy; all zero between uses. */
typedef struct {
    uint32_t arrivals; /* Lineages of tips that reach it. */
    int32_t local;     /* Its number in the local tree, if lineages meet there. */
} visit;

struct spoor_local_scratch {
    visit *visits;
    int32_t *visited;
    spoor_keyed_row *meetings, *spare;
    size_t node_capacity, tip_capacity;
    spoor_arena arena;
};

static bool make_room(spoor_local_tree *tree, size_t num_nodes, size_t num_tips)
{
    if (tree->scratch != NULL && num_nodes <= tree->scratch->node_capacity &&
        num_tips <= tree->scratch->tip_capacity) {
        return true;
    }
    spoor_local_tree_free(tree);
    spoor_arena arena = {0};
    struct spoor_local_scratch *scratch = SPOOR_NEW(&arena, struct spoor_local_scratch, 1);
    spoor_local_node *nodes = SPOOR_NEW(&arena, spoor_local_node, 2 * num_tips);
    const struct spoor_local_scratch arrays = {
        .visits = SPOOR_NEW(&arena, visit, num_nodes),
        .visited = SPOOR_NEW(&arena, int32_t, num_nodes),
        .meetings = SPOOR_NEW(&arena, spoor_keyed_row, num_tips),
        .spare = SPOOR_NEW(&arena, spoor_keyed_row, num_tips),
        .node_capacity = num_nodes,
        .tip_capacity = num_tips,
    };
    if (arena.failed) {
        spoor_arena_free(&arena);
        return false;
    }
    *scratch = arrays;
    scratch->arena = arena;
    *tree = (spoor_local_tree){.nodes = nodes, .scratch = scratch};
    return true;
}

static void link_nodes(spoor_local_tree *tree, const spoor_tree_links *links)
{
    const visit *visits = tree->scratch->visits;
    tree->num_roots = 0;
    for (size_t index = 0; index < tree->num_nodes; index++) {
        spoor_local_node *node = &tree->nodes[index];
        int32_t above = index < tree->num_tips ? node->original : links[node->original].parent;
        while (above != SPOOR_NONE && visits[above].arrivals < 2) {
            above = links[above].parent;
        }
        if (above == SPOOR_NONE) {
            tree->num_roots++;
        } else {
            node->parent = visits[above].local;
            tree->nodes[node->parent].tips += node->tips;
        }
    }
}

int spoor_local_tree_take(spoor_local_tree *tree, const spoor_tree_walk *walk, const int32_t *tips,
                          size_t num_tips, spoor_error *error)
{
    if (!make_room(tree, walk->trees->num_nodes, num_tips)) {
        return spoor_no_memory(error);
    }
    const struct spoor_local_scratch *scratch = tree->scratch;
    const spoor_node *nodes = walk->trees->nodes;
    size_t num_visited = 0;
    size_t num_meetings = 0;
    for (size_t tip = 0; tip < num_tips; tip++) {
        tree->nodes[tip] = (spoor_local_node){nodes[tips[tip]].time, SPOOR_NONE, 1, tips[tip]};
        int32_t node = tips[tip];
        for (; node != SPOOR_NONE && scratch->visits[node].arrivals++ == 0;
             node = walk->links[node].parent) {
            scratch->visited[num_visited++] = node;
        }
        if (node != SPOOR_NONE && scratch->visits[node].arrivals == 2) {
            scratch->meetings[num_meetings++] =
                (spoor_keyed_row){spoor_real_key(nodes[node].time), node};
        }
    }
    spoor_order_rows(scratch->meetings, scratch->spare, num_meetings);
    tree->num_tips = tree->num_nodes = num_tips;
    for (size_t place = 0; place < num_meetings; place++) {
        const int32_t node = scratch->meetings[place].row;
        scratch->visits[node].local = (int32_t) tree->num_nodes;
        tree->nodes[tree->num_nodes++] = (spoor_local_node){nodes[node].time, SPOOR_NONE, 0, node};
    }
    link_nodes(tree, walk->links);
    for (size_t place = 0; place < num_visited; place++) {
        scratch->visits[scratch->visited[place]] = (visit){0};
    }
    return SPOOR_OK;
}

int spoor_local_tree_at(spoor_local_tree *tree, const spoor_trees *trees, double coordinate,
                        const int32_t *tips, size_t num_tips, spoor_error *error)
{
    spoor_tree_walk walk;
    int status = spoor_tree_walk_start(&walk, trees, error);
    if (status == SPOOR_OK) {
        spoor_tree_walk_seek(&walk, coordinate);
        status = spoor_local_tree_take(tree, &walk, tips, num_tips, error);
    }
    spoor_tree_walk_free(&walk);
    return status;
}

void spoor_local_tree_count(const spoor_local_tree *tree, const uint64_t *row, uint32_t *counts_out)
{
    for (size_t node = 0; node < tree->num_nodes; node++) {
        counts_out[node] = node < tree->num_tips && spoor_bit(row, node);
    }
    for (size_t node = 0; node < tree->num_nodes; node++) {
        if (tree->nodes[node].parent != SPOOR_NONE) {
            counts_out[tree->nodes[node].parent] += counts_out[node];
        }
    }
}

void spoor_local_tree_free(spoor_local_tree *tree)
{
    if (tree->scratch != NULL) {
        spoor_arena arena = tree->scratch->arena;
        spoor_arena_free(&arena);
    }
    *tree = (spoor_local_tree){0};
}
