/* A B map for data in hand, when only the annotation is known. */
#pragma once

#include "model/b_map.h"
#include "model/contig.h"
#include "model/genes.h"

/* Fill an empty map with B along each contig, from its coding bases and the usual distribution
 * of effects. The rate of harmful mutations is fitted to the diversity of the first panel, and
 * *rate_out has it, per coding base. `ne` may be NaN. */
int spoor_background_fit(const spoor_genes *genes, const spoor_contig *contigs, size_t num_contigs,
                         double ne, spoor_b_map *map, double *rate_out, spoor_error *error);
