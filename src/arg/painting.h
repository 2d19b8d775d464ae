/* Summing up many drawn paths of each query, at the positions and variants asked for within one
 * chunk. */
#pragma once

#include "arg/query.h"
#include "arg/thread.h"
#include "arg/tiling.h"

typedef struct {
    const spoor_query_plan *plan;
    const spoor_trees *given; /* For its samples' populations. */
    const spoor_trees *part;  /* The same trees, in the chunk's columns. */
    const size_t *column_of;  /* By position. */
    spoor_chunk chunk;
} spoor_painting;

/* The partial ARG holds the reference, ranked as its samples are, and is left so. */
int spoor_paint_queries(const spoor_painting *painting, spoor_threader *threader,
                        const spoor_partial_arg *partial_arg, spoor_error *error);
