/* Finding a site, and the part of its contig that bears on its tree. */
#pragma once

#include "arg/variants.h"

/* The first site at a position, or SPOOR_NO_SITE. */
size_t spoor_site_at(const spoor_contig *contig, int64_t position);

/* The position that lies `count` SNPs beyond another, to the left if `step` is -1 and to the right
 * if it is 1; or the contig's end. */
int64_t spoor_pass_snps(const spoor_contig *contig, int64_t position, int step, size_t count);

/* A slice, as spoor_contig_slice makes it, of `first` .. `last` and `reach` bases on either side. A
 * reach of 0 takes all that could change their trees. */
spoor_contig spoor_contig_around(const spoor_contig *contig, int64_t first, int64_t last,
                                 int64_t reach, spoor_panel *panels_out);
