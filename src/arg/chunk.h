/* The dated genealogy of a run of columns, from start to finish. */
#pragma once

#include "arg/thread.h"

typedef struct {
    size_t first_column, num_columns;
    spoor_thread_model model;
    int64_t rounds; /* Of threading part of the sample again. */
    uint64_t seed;
} spoor_chunk_plan;

/* Fill a cleared genealogy, which counts in columns from the chunk's first. */
int spoor_chunk_infer(const spoor_variants *variants, const spoor_levels *levels,
                      spoor_chunk_plan plan, spoor_trees *trees_out, spoor_error *error);
