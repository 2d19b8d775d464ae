/* B maps for other programs: bedGraph, and McVicker's .bkgd. */
#pragma once

#include "base/error.h"
#include "model/b_map.h"

typedef enum {
    SPOOR_B_TABLE,
    SPOOR_B_BEDGRAPH,
    SPOOR_B_BKGD /* One contig, whose runs start at 1 and have no gaps. */
} spoor_b_layout;

/* By the extension of `path`, which may be NULL. */
spoor_b_layout spoor_b_layout_of(const char *path);

int spoor_b_map_write(const spoor_b_map *map, const char *path, spoor_error *error);
