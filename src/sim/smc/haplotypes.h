/* The haplotypes below the nodes of the SMC' tree, as cached rows of bits. */
#pragma once

#include "base/kernel.h"
#include "sim/smc/tree.h"

/* Bring the row of a stale node, and those of stale nodes below it, up to date. */
SPOOR_DECLARE_KERNEL(void, spoor_refresh_haplotypes, spoor_smc_node *nodes, int32_t node,
                     size_t num_words, uint64_t *rows);
