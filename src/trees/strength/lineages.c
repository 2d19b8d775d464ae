#include "trees/strength/lineages.h"

#include "base/numeric.h"

int spoor_count_lineages(const spoor_local_tree *tree, const uint64_t *derived,
                         const uint64_t *missing, const double *times, size_t num_times,
                         float weight, size_t stride, float *counts, spoor_error *error)
{
    spoor_arena arena = {0};
    uint32_t *carriers = SPOOR_NEW(&arena, uint32_t, tree->num_nodes);
    uint32_t *unknown = SPOOR_NEW(&arena, uint32_t, tree->num_nodes);
    size_t *slots = SPOOR_NEW(&arena, size_t, tree->num_nodes);
    int32_t *changes = SPOOR_NEW(&arena, int32_t, 2 * (num_times + 1));
    if (arena.failed) {
        spoor_arena_free(&arena);
        return spoor_no_memory(error);
    }
    spoor_local_tree_count(tree, derived, carriers);
    if (missing != NULL) {
        spoor_local_tree_count(tree, missing, unknown);
    }
    for (size_t node = tree->num_nodes; node-- > 0;) {
        const spoor_local_node *below = &tree->nodes[node];
        slots[node] = spoor_lower_bound_real(times, num_times, below->time);
        if (below->parent != SPOOR_NONE) {
            const size_t mixed =
                carriers[node] == 0 || carriers[node] + unknown[node] < below->tips;
            changes[2 * slots[node] + mixed]++;
            changes[2 * slots[below->parent] + mixed]--;
        }
    }
    int32_t lineages[2] = {0};
    for (size_t index = 0; index < 2 * num_times; index++) {
        lineages[index % 2] += changes[index];
        counts[index / 2 * stride + index % 2] += weight * (float) lineages[index % 2];
    }
    spoor_arena_free(&arena);
    return SPOOR_OK;
}
