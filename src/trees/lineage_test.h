/* The test of Speidel et al. (2019): has an allele left more descendants than the other lineages
 * of its time? Only the order of coalescences matters, so it holds for any history of size. */
#pragma once

#include <stdint.h>

/* log10 of the neutral chance that `derived` of `lineages` leave `carriers` or more of `tips`. */
double spoor_lineage_log_p(uint32_t tips, uint32_t lineages, uint32_t derived, uint32_t carriers);
