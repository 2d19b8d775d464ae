/* From genealogies in columns to one in the contig's own terms. */
#pragma once

#include "arg/variants.h"
#include "model/trees.h"

/* Append columns first .. end - 1 of `part`, which starts at column `origin`. `whole` has the same
 * samples, as its first nodes, or is empty. */
int spoor_append_columns(spoor_trees *whole, const spoor_trees *part, size_t origin, size_t first,
                         size_t end, spoor_error *error);

/* Put a genealogy of all the columns into base pairs, and give it the contig's names, alleles and
 * invariant sites. It ends finished. */
int spoor_publish(const spoor_variants *variants, spoor_trees *trees, spoor_error *error);
