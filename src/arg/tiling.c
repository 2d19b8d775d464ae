#include "arg/tiling.h"

#include <stdlib.h>

#include "arg/coordinates.h"
#include "base/numeric.h"
#include "base/parallel.h"

enum {
    /* Threaded and then cut off. Shorter flanks are quicker, and hide the length of haplotypes. */
    FLANK_COLUMNS = 768
};

typedef struct {
    size_t num_columns, num_chunks;
    spoor_chunk_task *task;
    void *context;
    const spoor_log *log;
    spoor_trees *parts; /* By worker. */
    spoor_trees *whole;
} tiler;

static int32_t copy_node(const spoor_trees *source, int32_t node, int32_t *copies,
                         spoor_trees *target)
{
    if ((size_t) node >= source->num_samples && copies[node] == 0) {
        copies[node] = spoor_trees_add_node(target, source->nodes[node].time);
        if (!target->failed) {
            target->nodes[copies[node]].population = source->nodes[node].population;
        }
    }
    return (size_t) node < source->num_samples ? node : copies[node];
}

int spoor_copy_columns(const spoor_trees *source, size_t first, size_t end, int64_t shift,
                       spoor_trees *target, spoor_error *error)
{
    int32_t *copies = calloc(source->num_nodes, sizeof(*copies));
    if (copies == NULL) {
        return spoor_no_memory(error);
    }
    for (size_t sample = target->num_samples; sample < source->num_samples; sample++) {
        const spoor_node node = source->nodes[sample];
        spoor_trees_add_sample(target, node.time, node.population, SPOOR_NONE);
    }
    for (size_t row = target->populations.count; row < source->populations.count; row++) {
        target->failed |= spoor_names_add(&target->populations, source->populations.items[row]) < 0;
    }
    target->length = (double) end + (double) shift;
    for (size_t index = 0; index < source->num_edges; index++) {
        spoor_edge edge = source->edges[index];
        edge.left = SPOOR_MAX(edge.left, (double) first) + (double) shift;
        edge.right = SPOOR_MIN(edge.right, (double) end) + (double) shift;
        if (edge.left < edge.right) {
            edge.child = copy_node(source, edge.child, copies, target);
            edge.parent = copy_node(source, edge.parent, copies, target);
            spoor_trees_add_edge(target, edge);
        }
    }
    for (size_t index = 0; index < source->num_migrations; index++) {
        spoor_tree_migration migration = source->migrations[index];
        migration.left = SPOOR_MAX(migration.left, (double) first) + (double) shift;
        migration.right = SPOOR_MIN(migration.right, (double) end) + (double) shift;
        if (migration.left < migration.right) {
            migration.node = copy_node(source, migration.node, copies, target);
            spoor_trees_add_migration(target, migration);
        }
    }
    for (size_t column = first; column < end && column < source->num_sites; column++) {
        spoor_trees_add_site(target, (double) column + (double) shift,
                             source->sites[column].ancestral);
    }
    for (size_t index = 0; index < source->num_mutations; index++) {
        spoor_mutation mutation = source->mutations[index];
        if ((size_t) mutation.site >= first && (size_t) mutation.site < end) {
            mutation.site += (int32_t) shift;
            mutation.node = copy_node(source, mutation.node, copies, target);
            spoor_trees_add_mutation(target, mutation);
        }
    }
    free(copies);
    return target->failed ? spoor_no_memory(error) : SPOOR_OK;
}

static spoor_chunk chunk_at(const tiler *self, size_t index)
{
    const size_t first = self->num_columns * index / self->num_chunks;
    const size_t end = self->num_columns * (index + 1) / self->num_chunks;
    const size_t flank = SPOOR_MIN(first, FLANK_COLUMNS);
    return (spoor_chunk){first - flank,
                         SPOOR_MIN(end + FLANK_COLUMNS, self->num_columns) - (first - flank), first,
                         end, index};
}

static int run_chunk(void *context, size_t index, int worker, spoor_error *error)
{
    const tiler *self = context;
    spoor_trees_clear(&self->parts[worker]);
    return self->task(self->context, chunk_at(self, index), &self->parts[worker], error);
}

static int collect_chunk(void *context, size_t index, int worker, spoor_error *error)
{
    const tiler *self = context;
    const spoor_chunk chunk = chunk_at(self, index);
    spoor_log_progress(self->log, "threading", index + 1, self->num_chunks);
    return self->whole == NULL
               ? SPOOR_OK
               : spoor_copy_columns(&self->parts[worker], chunk.core_first - chunk.first_column,
                                    chunk.core_end - chunk.first_column,
                                    (int64_t) chunk.first_column, self->whole, error);
}

int spoor_tile_contig(const spoor_variants *variants, spoor_chunk_task *task, void *context,
                      const spoor_log *log, spoor_trees *trees_out, spoor_error *error)
{
    const size_t width = (size_t) spoor_parallel_width();
    tiler self = {
        .num_columns = variants->num_columns,
        .num_chunks = spoor_count_chunks(variants),
        .task = task,
        .context = context,
        .log = log,
        .parts = calloc(width, sizeof(spoor_trees)),
        .whole = trees_out,
    };
    if (self.parts == NULL) {
        return spoor_no_memory(error);
    }
    if (trees_out != NULL) {
        spoor_trees_clear(trees_out);
    }
    const int status =
        spoor_parallel_ordered(self.num_chunks, run_chunk, collect_chunk, &self, error);
    for (size_t worker = 0; worker < width; worker++) {
        spoor_trees_free(&self.parts[worker]);
    }
    free(self.parts);
    return status == SPOOR_OK && trees_out != NULL
               ? spoor_trees_to_bases(variants, trees_out, error)
               : status;
}
