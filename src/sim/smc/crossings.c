#include "sim/smc/crossings.h"

static void add_leaves(const spoor_smc_tree *tree, uint32_t top, spoor_migrant_tract tract,
                       spoor_migrants *migrants)
{
    size_t depth = 0;
    migrants->stack[depth++] = top;
    while (depth > 0) {
        tract.haplotype = migrants->stack[--depth];
        if (tract.haplotype < tree->num_leaves) {
            spoor_migrants_add(migrants, tract);
        } else {
            migrants->stack[depth++] = tree->nodes[tract.haplotype].children[0];
            migrants->stack[depth++] = tree->nodes[tract.haplotype].children[1];
        }
    }
}

void spoor_smc_add_migrants(const spoor_smc_tree *tree, uint32_t left, uint32_t right,
                            spoor_migrants *migrants)
{
    const spoor_timeline *timeline = tree->hazards->timeline;
    migrants->failed |= !SPOOR_RESERVE(migrants->stack, migrants->stack_capacity, tree->num_leaves);
    for (uint32_t node = 0; !migrants->failed && node < 2 * tree->num_leaves - 1; node++) {
        const spoor_route *route = &tree->routes[node];
        for (size_t index = 0; index < route->count; index++) {
            const spoor_move *move = &route->moves[index];
            const spoor_crossing crossing = {
                move->time, spoor_state_deme(timeline, move->state),
                spoor_state_deme(timeline, index == 0 ? route->first_state : move[-1].state)};
            if (spoor_is_migration(timeline->flows->demography, crossing)) {
                add_leaves(tree, node, (spoor_migrant_tract){0, left, right, crossing}, migrants);
            }
        }
    }
}
