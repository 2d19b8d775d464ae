/* The haplotypes of every clade, a block of words at a time. */
#pragma once

#include "base/kernel.h"
#include "sim/exact/material.h"

enum {
    SPOOR_WIDEST_CLADE_BLOCK = 8
};

/* Give each clade from `first` on the union of its parts' rows. `width` is 1, 2, 4 or 8 words. */
SPOOR_DECLARE_KERNEL(void, spoor_unite_clades, const spoor_clade *clades, size_t first, size_t end,
                     size_t width, uint64_t *rows);
