/* Sets of bases, from BED files and from regions as they are typed. */
#pragma once

#include "base/error.h"
#include "model/mask_set.h"
#include "model/option.h"

/* Read a BED file, sorted or not, into an empty set. Free the set even on failure. */
int spoor_bed_read(const char *path, spoor_mask_set *set_out, spoor_error *error);

/* The same for regions: CONTIG, CONTIG:POS, CONTIG:START-END, CONTIG:START- or FILE.bed. A name
 * in `known`, which may be NULL, is a whole contig even if it looks like a region. */
int spoor_regions_parse(const spoor_strings *regions, const spoor_names *known,
                        spoor_mask_set *set_out, spoor_error *error);
