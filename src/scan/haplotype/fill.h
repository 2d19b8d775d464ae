/* Missing calls. Any allele drawn by frequency would cut true matches short, and a wildcard would
 * run through true differences; so a missing call is copied from the sequence of the same
 * population that is called there and differs least over the surrounding steps. */
#pragma once

#include "scan/haplotype/sequences.h"

enum {
    SPOOR_FILL_WINDOW = 64, /* Steps that are compared, */
    SPOOR_FILL_BLOCK = 32,  /* to fill those in their middle. */
    SPOOR_FILL_MARGIN = (SPOOR_FILL_WINDOW - SPOOR_FILL_BLOCK) / 2,
    SPOOR_FILL_DONORS = 512 /* The candidates, nearest in sample order. */
};

/* One block of a cohort's rows, filled in. */
typedef struct {
    const spoor_sequences *sequences;
    const spoor_cohort *cohort;
    size_t block;
    uint64_t *rows; /* The whole window's. */

    uint64_t *columns;
    uint64_t *any, *both, *absent; /* By sequence, a bit for each step of the window. */
    uint32_t *lacking;             /* The block's part of `absent`. */
} spoor_filler;

/* Fill steps block * SPOOR_FILL_BLOCK and on. */
SPOOR_DECLARE_KERNEL(void, spoor_fill_block, spoor_filler *filler, size_t block);
