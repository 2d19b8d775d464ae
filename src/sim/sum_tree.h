/* Weights that change, from which an item is drawn in logarithmic time. Sums are recomputed and
 * not adjusted, so they never drift. Start from {0}. */
#pragma once

#include <string.h>

#include "base/memory.h"

typedef struct {
    /* Entry i is the sum of entries 4i .. 4i + 3. The total is entry 1, and the items start at
     * `size`. Four ways halve the chain of dependent steps, which is what both engines wait on. */
    double *sums;
    size_t size; /* A power of four. */
    size_t capacity;
} spoor_sum_tree;

/* Room for at least `count` items, all of weight 0. False if memory ran out. */
static inline bool spoor_sum_tree_reset(spoor_sum_tree *tree, size_t count)
{
    size_t size = 4;
    while (size < count) {
        size *= 4;
    }
    if (!SPOOR_RESERVE(tree->sums, tree->capacity, 2 * size)) {
        return false;
    }
    tree->size = size;
    memset(tree->sums, 0, 2 * size * sizeof(double));
    return true;
}

/* More room, with the same weights. */
static inline bool spoor_sum_tree_grow(spoor_sum_tree *tree)
{
    if (!SPOOR_RESERVE(tree->sums, tree->capacity, 8 * tree->size)) {
        return false;
    }
    for (size_t width = tree->size; width > 0; width /= 4) {
        memcpy(tree->sums + 4 * width, tree->sums + width, width * sizeof(double));
        memset(tree->sums + 5 * width, 0, 3 * width * sizeof(double));
    }
    tree->size *= 4;
    return true;
}

static inline double spoor_sum_tree_total(const spoor_sum_tree *tree)
{
    return tree->sums[1];
}

static inline void spoor_sum_tree_set(spoor_sum_tree *tree, size_t item, double weight)
{
    double *sums = tree->sums;
    size_t place = tree->size + item;
    sums[place] = weight;
    for (; place > 1; place /= 4) {
        weight += sums[place ^ 1] + sums[place ^ 2] + sums[place ^ 3];
        sums[place / 4] = weight;
    }
}

/* The item at *point along the total, which is never one of weight 0. Leaves in *point how far
 * into the item that is. */
static inline size_t spoor_sum_tree_find(const spoor_sum_tree *tree, double *point)
{
    double rest = *point;
    size_t place = 1;
    while (place < tree->size) {
        const double *parts = tree->sums + 4 * place;
        const double before[] = {0, parts[0], parts[0] + parts[1], parts[0] + parts[1] + parts[2]};
        const size_t part = (rest >= before[1]) + (rest >= before[2]) + (rest >= before[3]);
        rest -= before[part];
        place = 4 * place + part;
    }
    /* Only rounding can carry the point past the last weight of a group. */
    while (tree->sums[place] == 0 && place > tree->size) {
        place--;
    }
    *point = rest;
    return place - tree->size;
}
