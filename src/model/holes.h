/* Holes in a file that lists variants only: stretches that were never looked at, such as a
 * centromere or what lies beyond a slice. A sweep empties a stretch too, but beside it the SNPs
 * are few and nearly all singletons, whereas a hole starts abruptly amid ordinary data. */
#pragma once

#include "model/contig.h"

/* Find the holes within a contig's `callable` bases, given the sorted positions of all its records
 * that have calls, variable or not. False if memory ran out. */
bool spoor_find_holes(const spoor_contig *contig, const int64_t *records, size_t num_records,
                      spoor_mask *holes_out);
