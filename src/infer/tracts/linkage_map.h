/* A rough genetic map from a panel's own haplotypes. Where crossovers are rare, old haplotypes
 * stay long, and without a map they would pass for tracts. */
#pragma once

#include "model/contig.h"

/* Share the length of the contig's even map out by the density of the crossovers that the
 * four-gamete test shows in `panel`. The map stays even if they are few. False if memory ran out;
 * the caller frees the map in any case. */
bool spoor_map_from_linkage(const spoor_contig *contig, const spoor_panel *panel,
                            spoor_map *map_out);
