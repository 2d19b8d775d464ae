/* A long contig is worked in chunks, side by side, each with flanks that are then cut off. */
#pragma once

#include "arg/variants.h"
#include "base/log.h"
#include "model/trees.h"

/* The most in a chunk, bar its flanks. */
#define SPOOR_CHUNK_COLUMNS 16384

typedef struct {
    size_t first_column, num_columns; /* With the flanks. */
    size_t core_first, core_end;      /* Without. */
    size_t number;
} spoor_chunk;

static inline size_t spoor_count_chunks(const spoor_variants *variants)
{
    return (variants->num_columns + SPOOR_CHUNK_COLUMNS - 1) / SPOOR_CHUNK_COLUMNS;
}

/* Fill `part`, which is clear, with a genealogy that counts in columns from the chunk's first. */
typedef int spoor_chunk_task(void *context, spoor_chunk chunk, spoor_trees *part,
                             spoor_error *error);

/* Run the task on every chunk and, unless `trees_out` is NULL, join the parts and put them into
 * base pairs. */
int spoor_tile_contig(const spoor_variants *variants, spoor_chunk_task *task, void *context,
                      const spoor_log *log, spoor_trees *trees_out, spoor_error *error);

/* Add columns first .. end - 1 of `source` to `target`, moved by `shift`, with any sites and
 * migrations. Both have the same samples as their first nodes, or `target` is empty. */
int spoor_copy_columns(const spoor_trees *source, size_t first, size_t end, int64_t shift,
                       spoor_trees *target, spoor_error *error);
