/* Replicates in the text format of ms. Check text->failed. */
#pragma once

#include "base/text.h"
#include "model/contig.h"

/* The lines "segsites:" and, if there are any, "positions:". `offsets` gives each site's distance
 * from the contig's left edge, or is NULL for the middle of its base. */
void spoor_ms_print_positions(const spoor_contig *contig, const double *offsets, int decimals,
                              spoor_text *text);

/* The haplotypes come in blocks of up to 64 lines, so that large ones need not be held whole. */
size_t spoor_ms_count_blocks(const spoor_contig *contig);
void spoor_ms_print_block(const spoor_contig *contig, size_t block, spoor_text *text);

/* Enough decimals to tell every base of the contig from the next. */
int spoor_ms_decimals(const spoor_contig *contig);
