#include "sim/smc/clades.h"

#include "base/bits.h"

/* Set the bits of the node's haplotypes, and return their number. Going by breadth, no step waits
 * for the one before or has to guess. */
static uint32_t scatter(spoor_clades *self, spoor_smc_node *nodes, int32_t top, uint64_t *out)
{
    const int32_t first_inner = (int32_t) self->num_leaves;
    if (top < first_inner) {
        spoor_set_bit(out, self->bits[top]);
        return 1;
    }
    int32_t *inner = self->queue;
    int32_t *leaves = self->queue + self->num_leaves + 1;
    uint32_t num_inner = 1;
    uint32_t num_leaves = 0;
    inner[0] = top;
    for (uint32_t next = 0; next < num_inner; next++) {
        spoor_smc_node *node = &nodes[inner[next]];
        node->lags |= node->stale;
        node->stale = false;
        for (int side = 0; side < 2; side++) {
            const int32_t child = node->children[side];
            inner[num_inner] = leaves[num_leaves] = child;
            num_inner += child >= first_inner;
            num_leaves += child < first_inner;
        }
    }
    for (uint32_t index = 0; index < num_leaves; index++) {
        spoor_set_bit(out, self->bits[leaves[index]]);
    }
    return self->by_node[top].size = num_leaves;
}

/* Either part may be NULL. */
static void unite(const uint64_t *restrict one, const uint64_t *restrict other, size_t num_words,
                  uint64_t *restrict out)
{
    if (one == NULL && other == NULL) {
        memset(out, 0, num_words * sizeof(*out));
    } else if (one == NULL || other == NULL) {
        memcpy(out, one == NULL ? other : one, num_words * sizeof(*out));
    } else {
        for (size_t word = 0; word < num_words; word++) {
            out[word] = one[word] | other[word];
        }
    }
}

/* Brought up to date; NULL if the node has none. */
static const uint64_t *row_of(spoor_clades *self, spoor_smc_node *nodes, int32_t node)
{
    spoor_clade_note *clade = &self->by_node[node];
    const int32_t *children = nodes[node].children;
    const bool is_new = clade->row == 0;
    if (is_new) {
        /* A node that has just moved may have landed above a large clade. */
        const uint32_t size = nodes[node].stale
                                  ? SPOOR_MAX(clade->size, self->by_node[children[0]].size +
                                                               self->by_node[children[1]].size)
                                  : clade->size;
        if (size < self->least_size || self->num_rows == SPOOR_MOST_CLADE_ROWS) {
            return NULL;
        }
        clade->row = (uint32_t) self->num_rows++;
    }
    uint64_t *row = self->rows + clade->row * self->num_words;
    if (is_new || nodes[node].stale || nodes[node].lags) {
        const uint64_t *first = row_of(self, nodes, children[0]);
        const uint64_t *second = row_of(self, nodes, children[1]);
        unite(first, second, self->num_words, row);
        clade->size =
            first ? self->by_node[children[0]].size : scatter(self, nodes, children[0], row);
        clade->size +=
            second ? self->by_node[children[1]].size : scatter(self, nodes, children[1], row);
        nodes[node].stale = nodes[node].lags = false;
    }
    return row;
}

const uint64_t *SPOOR_DEFINE_KERNEL(spoor_clades_gather)(spoor_clades *clades,
                                                         spoor_smc_node *nodes, int32_t node)
{
    /* As the tree changes, rows stay with nodes that are no longer large. */
    if (clades->num_rows == SPOOR_MOST_CLADE_ROWS) {
        for (size_t index = clades->num_leaves; index < 2 * clades->num_leaves; index++) {
            clades->by_node[index].row = 0;
        }
        clades->num_rows = 1;
    }
    const uint64_t *row = row_of(clades, nodes, node);
    if (row != NULL) {
        return row;
    }
    unite(NULL, NULL, clades->num_words, clades->rows);
    scatter(clades, nodes, node, clades->rows);
    return clades->rows;
}
