/* The migrations on the branches of a tree. */
#pragma once

#include "sim/migrants.h"
#include "sim/smc/tree.h"

/* Give each leaf below a migration a tract of the bases left .. right - 1. */
void spoor_smc_add_migrants(const spoor_smc_tree *tree, uint32_t left, uint32_t right,
                            spoor_migrants *migrants);
