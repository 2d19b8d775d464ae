/* SMC': one tree after another along the sequence, at a cost linear in its length.
 *
 * With selection it starts at the selected site and goes outwards, first left and then right. A
 * lineage then changes background at a rate that grows with its distance from the site, which
 * leaves each single tree exact. Start from {0}; running again reuses the memory. */
#pragma once

#include "sim/replicate.h"
#include "sim/smc/clades.h"

/* A node of the tree as the kept trees know it. */
typedef struct {
    int32_t number;
    uint32_t since;   /* The step from which it has had its present parent. */
    size_t left_edge; /* One past its edge that ends at the starting base; 0 for none. */
} spoor_smc_record;

typedef struct {
    spoor_smc_tree tree;
    spoor_hazards neutral, selected;
    spoor_smc_record *records;
    uint32_t *bits; /* By leaf. Each panel starts a word. */
    uint64_t *rows;
    spoor_clades clades; /* In place of the rows, for a large sample. */
    size_t record_capacity, bit_capacity, row_capacity;
} spoor_smc;

/* `selected` may be NULL; beyond `reach` Morgans from the site it is ignored. Running out of
 * memory sets the replicate's `failed`. */
void spoor_smc_run(spoor_smc *smc, spoor_replicate *replicate, const spoor_timeline *neutral,
                   const spoor_timeline *selected, double reach);

void spoor_smc_free(spoor_smc *smc);
