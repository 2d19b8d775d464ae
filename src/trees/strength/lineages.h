/* Counts of lineages in an allele's tree. */
#pragma once

#include "model/allele_evidence.h"

/* The lineage test of trees/lineage_test.h; 0 with fewer than three carriers. */
double spoor_allele_tree_log_p(const spoor_allele_tree *tree);
