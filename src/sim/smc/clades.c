#include "sim/smc/clades.h"

#include <stdlib.h>
#include <string.h>

#include "base/bits.h"
#include "base/memory.h"

enum {
    MOST_ROWS = 1024,
    /* About twice this many nodes are above a part of the sample this small. */
    LEAST_SHARE = 256,
};

bool spoor_clades_start(spoor_clades *clades, size_t num_leaves, const uint32_t *bits,
                        size_t num_words)
{
    if (!SPOOR_RESERVE(clades->by_node, clades->node_capacity, 2 * num_leaves) ||
        !SPOOR_RESERVE(clades->rows, clades->row_capacity, MOST_ROWS * num_words)) {
        return false;
    }
    memset(clades->by_node, 0, 2 * num_leaves * sizeof(*clades->by_node));
    clades->num_leaves = num_leaves;
    clades->num_words = num_words;
    clades->num_rows = 1;
    clades->bits = bits;
    return true;
}

/* Add the node's haplotypes to `out`, and return their number. */
static uint32_t add_clade(spoor_clades *self, spoor_smc_node *nodes, int32_t node, uint64_t *out)
{
    if ((size_t) node < self->num_leaves) {
        spoor_set_bit(out, self->bits[node]);
        return 1;
    }
    spoor_clade_note *clade = &self->by_node[node];
    const bool is_kept = clade->row != 0 && !nodes[node].stale;
    if (clade->row == 0 && clade->size >= self->num_leaves / LEAST_SHARE &&
        self->num_rows < MOST_ROWS) {
        clade->row = (uint32_t) self->num_rows++;
    }
    const size_t num_words = clade->row != 0 ? self->num_words : 0;
    uint64_t *row = clade->row != 0 ? self->rows + clade->row * num_words : out;
    if (!is_kept) {
        if (row != out) {
            memset(row, 0, num_words * sizeof(*row));
        }
        clade->size = add_clade(self, nodes, nodes[node].children[0], row) +
                      add_clade(self, nodes, nodes[node].children[1], row);
        nodes[node].stale = false;
    }
#pragma omp simd
    for (size_t word = 0; word < num_words; word++) {
        out[word] |= row[word];
    }
    return clade->size;
}

const uint64_t *spoor_clades_gather(spoor_clades *clades, spoor_smc_node *nodes, int32_t node)
{
    /* As the tree changes, rows stay with nodes that are no longer large. */
    if (clades->num_rows == MOST_ROWS) {
        for (size_t index = clades->num_leaves; index < 2 * clades->num_leaves; index++) {
            clades->by_node[index].row = 0;
        }
        clades->num_rows = 1;
    }
    memset(clades->rows, 0, clades->num_words * sizeof(*clades->rows));
    add_clade(clades, nodes, node, clades->rows);
    return clades->rows;
}

void spoor_clades_free(spoor_clades *clades)
{
    free(clades->by_node);
    free(clades->rows);
}
