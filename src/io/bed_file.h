/* Sets of bases, from BED files and from regions as they are typed. */
#pragma once

#include "base/text.h"
#include "io/lines.h"
#include "model/genes.h"
#include "model/mask_set.h"
#include "model/option.h"

/* Read a BED file, sorted or not, into an empty set. Free the set even on failure. */
int spoor_bed_read(const char *path, spoor_mask_set *set_out, spoor_error *error);

/* Add the rows of one that is open, and leave the set unfinished. */
int spoor_bed_add_lines(spoor_lines *lines, spoor_mask_set *set, spoor_error *error);

/* Read each row as a gene without parts. One that has no name gets `unnamed` or, if that is NULL,
 * CONTIG:START-END. Free the features even on failure. */
int spoor_bed_read_features(const char *path, const char *unnamed, spoor_genes *features_out,
                            spoor_error *error);

static inline bool spoor_is_bed_path(const char *path)
{
    return spoor_ends_with(path, ".bed") || spoor_ends_with(path, ".bed.gz");
}

/* As spoor_bed_read, for regions: CONTIG, CONTIG:POS, CONTIG:START-END, CONTIG:START- or FILE.bed.
 * A name in `known`, which may be NULL, is a whole contig even if it looks like a region. */
int spoor_regions_parse(const spoor_strings *regions, const spoor_names *known,
                        spoor_mask_set *set_out, spoor_error *error);
