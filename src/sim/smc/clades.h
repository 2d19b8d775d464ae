/* The haplotypes below a node, for samples too large to keep a row of bits for every node. Only the
 * few hundred largest clades keep one. Start from {0}. */
#pragma once

#include "base/kernel.h"
#include "sim/smc/tree.h"

enum {
    SPOOR_MOST_CLADE_ROWS = 1024
};

typedef struct {
    uint32_t size; /* When it was last gathered. */
    uint32_t row;  /* 0 for none. */
} spoor_clade_note;

typedef struct {
    spoor_clade_note *by_node;
    uint64_t *rows; /* Row 0 is for a clade that has none. */
    int32_t *queue; /* Scratch, with room for every node. */
    size_t node_capacity, row_capacity, queue_capacity;
    size_t num_leaves, num_words, num_rows;
    size_t least_size;    /* Of a clade that gets a row. */
    const uint32_t *bits; /* By leaf. */
} spoor_clades;

/* Borrows `bits`. False if memory ran out. */
bool spoor_clades_start(spoor_clades *clades, size_t num_leaves, const uint32_t *bits,
                        size_t num_words);

/* Valid until the next call. Clears `stale` from the node down. */
SPOOR_DECLARE_KERNEL(const uint64_t *, spoor_clades_gather, spoor_clades *clades,
                     spoor_smc_node *nodes, int32_t node);

void spoor_clades_free(spoor_clades *clades);
