#include "methods/linkage/pairs.h"

#include "base/numeric.h"

enum {
    MOST_PRODUCTS = 6
};

bool spoor_pairs_reserve(spoor_pairs *pairs, const spoor_units *units, size_t capacity)
{
    const size_t needed = capacity / SPOOR_PAIRS_BLOCK + 3; /* Loops run past the last site. */
    if (needed * SPOOR_PAIRS_BLOCK <= pairs->stride && units->count == pairs->units.count &&
        units->num_layers == pairs->units.num_layers) {
        pairs->units = *units;
        return true;
    }
    spoor_pairs_free(pairs);
    /* An odd number of cache lines keeps the words of a site out of one cache set. */
    const size_t stride = ((needed + needed / 8) | 1) * SPOOR_PAIRS_BLOCK;
    const size_t depth = ((size_t) units->count + 31) / 32;
    const size_t layers = units->num_layers;
    spoor_arena *arena = &pairs->arena;
    pairs->bits = SPOOR_NEW(arena, uint32_t, (layers + 1) * depth * stride);
    pairs->called = SPOOR_NEW(arena, double, stride);
    pairs->sum = SPOOR_NEW(arena, double, stride);
    pairs->sum_of_squares = SPOOR_NEW(arena, double, stride);
    pairs->inverse_variance = SPOOR_NEW(arena, double, stride);
    pairs->row = SPOOR_NEW(arena, double, stride);
    pairs->products = SPOOR_NEW(arena, int32_t, MOST_PRODUCTS * stride);
    pairs->terms = SPOOR_NEW(arena, spoor_pairs_term, layers * layers * depth + 1);
    pairs->site_rows = SPOOR_NEW(arena, uint64_t, spoor_units_site_words(units));
    if (arena->failed) {
        return false;
    }
    pairs->units = *units;
    pairs->depth = depth;
    pairs->stride = stride;
    return true;
}

bool spoor_pair_sweep_reserve(spoor_pair_sweep *sweep, const spoor_units *units, size_t reach)
{
    sweep->room = SPOOR_MIN(sweep->count, 2 * reach) + SPOOR_PAIRS_BLOCK;
    return spoor_pairs_reserve(sweep->pairs, units, sweep->room);
}

void spoor_pairs_free(spoor_pairs *pairs)
{
    spoor_arena_free(&pairs->arena);
    *pairs = (spoor_pairs){0};
}
