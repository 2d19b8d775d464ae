#include "sim/smc/clades.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

enum {
    /* About twice this many nodes are above a part of the sample this small. */
    LEAST_SHARE = 256,
};

bool spoor_clades_start(spoor_clades *clades, size_t num_leaves, const uint32_t *bits,
                        size_t num_words)
{
    if (!SPOOR_RESERVE(clades->by_node, clades->node_capacity, 2 * num_leaves) ||
        !SPOOR_RESERVE(clades->rows, clades->row_capacity, SPOOR_MOST_CLADE_ROWS * num_words) ||
        !SPOOR_RESERVE(clades->queue, clades->queue_capacity, 2 * num_leaves + 2)) {
        return false;
    }
    memset(clades->by_node, 0, 2 * num_leaves * sizeof(*clades->by_node));
    clades->num_leaves = num_leaves;
    clades->num_words = num_words;
    clades->num_rows = 1;
    clades->least_size = SPOOR_MAX(num_leaves / LEAST_SHARE, 2);
    clades->bits = bits;
    return true;
}

void spoor_clades_free(spoor_clades *clades)
{
    free(clades->by_node);
    free(clades->rows);
    free(clades->queue);
}
