#include "sim/smc/haplotypes.h"

void SPOOR_DEFINE_KERNEL(spoor_refresh_haplotypes)(spoor_smc_node *nodes, int32_t node,
                                                   size_t num_words, uint64_t *rows)
{
    const int32_t above = nodes[node].parent;
    while (node != above) {
        const int32_t *children = nodes[node].children;
        if (nodes[children[0]].stale | nodes[children[1]].stale) {
            node = children[!nodes[children[0]].stale];
            continue;
        }
        uint64_t *restrict row = rows + node * num_words;
        const uint64_t *restrict one = rows + children[0] * num_words;
        const uint64_t *restrict other = rows + children[1] * num_words;
        for (size_t word = 0; word < num_words; word++) {
            row[word] = one[word] | other[word];
        }
        nodes[node].stale = false;
        node = nodes[node].parent;
    }
}
