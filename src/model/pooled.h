/* The populations of a contig as one sample. */
#pragma once

#include "base/memory.h"
#include "model/contig.h"

/* One panel of every panel's individuals, in order, with their counts and haplotypes and without
 * their names. It borrows from `contig`, `scratch` and `arena`. */
int spoor_pool_panels_in(const spoor_contig *contig, spoor_scratch *scratch, spoor_arena *arena,
                         spoor_panel *panel_out, spoor_error *error);

/* The same, all in `arena`, which records any failure. */
spoor_panel spoor_pool_panels(const spoor_contig *contig, spoor_arena *arena);
