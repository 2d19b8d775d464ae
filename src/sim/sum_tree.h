/* Weights that change, from which an item is drawn in logarithmic time. Sums are recomputed and
 * not adjusted, so they never drift. Start from {0}. */
#pragma once

#include <string.h>

#include "base/memory.h"

typedef struct {
    double *sums; /* A binary heap from 1, with the items from `size`. */
    size_t size;  /* A power of two. */
    size_t capacity;
} spoor_sum_tree;

/* Room for at least `count` items, all of weight 0. False if memory ran out. */
static inline bool spoor_sum_tree_reset(spoor_sum_tree *tree, size_t count)
{
    size_t size = 2;
    while (size < count) {
        size *= 2;
    }
    if (!SPOOR_RESERVE(tree->sums, tree->capacity, 2 * size)) {
        return false;
    }
    tree->size = size;
    memset(tree->sums, 0, 2 * size * sizeof(double));
    return true;
}

/* Twice the room, with the same weights. */
static inline bool spoor_sum_tree_double(spoor_sum_tree *tree)
{
    if (!SPOOR_RESERVE(tree->sums, tree->capacity, 4 * tree->size)) {
        return false;
    }
    for (size_t width = tree->size; width > 0; width /= 2) {
        memcpy(tree->sums + 2 * width, tree->sums + width, width * sizeof(double));
        memset(tree->sums + 3 * width, 0, width * sizeof(double));
    }
    tree->size *= 2;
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
    for (; place > 1; place /= 2) {
        weight += sums[place ^ 1];
        sums[place / 2] = weight;
    }
}

/* The item at *point along the total, which is never one of weight 0. Leaves in *point how far
 * into the item that is. */
static inline size_t spoor_sum_tree_find(const spoor_sum_tree *tree, double *point)
{
    const double *sums = tree->sums;
    double rest = *point;
    size_t place = 1;
    while (place < tree->size) {
        place *= 2;
        const size_t right = (rest >= sums[place]) & (sums[place + 1] > 0);
        rest -= sums[place] * (double) (int) right;
        place += right;
    }
    *point = rest;
    return place - tree->size;
}
