/* The selected site itself, among the neutral ones. */
#pragma once

#include "sim/replicate.h"

/* Add it to the contig, in place of any neutral site on its base, and to the trees, which are not
 * yet finished. Returns its index. The sample must have both alleles. */
int64_t spoor_add_selected_site(spoor_replicate *replicate);
