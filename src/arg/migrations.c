#include "arg/migrations.h"

#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"
#include "base/order.h"
#include "model/tree_walk.h"

/* A run of steps in which a sample's lineage migrates at the lower edge of a level. */
typedef struct {
    uint32_t first_step, end_step;
    int32_t sample;
    uint8_t level, source, dest;
    int32_t node;   /* The one just below the migration, */
    uint32_t since; /* from this column. */
} crossing;

typedef struct {
    const spoor_partial_arg *partial_arg;
    spoor_trees *trees;
    spoor_node_demes *demes;
    crossing *crossings;
    size_t count, capacity;
} recorder;

/* `last` has, by level, 1 + the index of the lineage's latest crossing. */
static bool add_crossing(recorder *self, crossing next, size_t *last)
{
    crossing *before = last[next.level] == 0 ? NULL : &self->crossings[last[next.level] - 1];
    if (before != NULL && before->end_step == next.first_step && before->source == next.source &&
        before->dest == next.dest) {
        before->end_step = next.end_step;
        return true;
    }
    if (self->count == SPOOR_MOST_TREE_ROWS ||
        !SPOOR_RESERVE(self->crossings, self->capacity, self->count + 1)) {
        return false;
    }
    self->crossings[self->count++] = next;
    last[next.level] = self->count;
    return true;
}

/* The lineage and its target have shared their demes since some level, and meet no earlier. */
static void describe_join(const recorder *self, const spoor_lineage_piece *piece, size_t top)
{
    const spoor_partial_arg *partial_arg = self->partial_arg;
    const spoor_deme_path *path = &partial_arg->paths[piece->path];
    spoor_node_demes *node = &self->demes[piece->node];
    node->below = *path;
    for (const spoor_lineage_piece *other =
             spoor_piece_at(&partial_arg->lineages[piece->target], piece->first_step);
         other->first_step < piece[1].first_step; other++) {
        size_t floor = top;
        while (floor > node->floor &&
               path->in[floor - 1] == partial_arg->paths[other->path].in[floor - 1]) {
            floor--;
        }
        node->floor = (uint8_t) SPOOR_MAX(floor, node->floor);
    }
}

static bool survey_lineage(recorder *self, uint32_t rank)
{
    const spoor_partial_arg *partial_arg = self->partial_arg;
    const spoor_levels *levels = partial_arg->levels;
    const spoor_lineage *lineage = &partial_arg->lineages[rank];
    const int32_t sample = (int32_t) partial_arg->strip.order[rank];
    memset(&self->demes[sample].below, levels->structure->deme_of[sample], sizeof(spoor_deme_path));
    size_t last[SPOOR_LEVELS] = {0};
    bool added = true;
    for (const spoor_lineage_piece *piece = lineage->pieces;
         added && piece < lineage->pieces + lineage->count; piece++) {
        const uint8_t *in = partial_arg->paths[piece->path].in;
        const size_t top = spoor_level_of(levels, piece->time);
        for (size_t level = 1; added && level <= top; level++) {
            const crossing next = {piece->first_step, piece[1].first_step, sample,
                                   (uint8_t) level,   in[level - 1],       in[level],
                                   SPOOR_NONE};
            added = next.dest == levels->structure->inherited[next.source].in[level] ||
                    add_crossing(self, next, last);
        }
        if (piece->target != SPOOR_NONE) {
            describe_join(self, piece, top);
        }
    }
    return added;
}

static void move_crossing(const recorder *self, crossing *own, int32_t node, uint32_t column)
{
    if (node != own->node && own->node != SPOOR_NONE) {
        spoor_trees_add_migration(
            self->trees,
            (spoor_tree_migration){own->since, column, self->partial_arg->levels->edge[own->level],
                                   own->node, own->source, own->dest});
    }
    own->since = node == own->node ? own->since : column;
    own->node = node;
}

/* The node below the crossing in this tree; none if that is the root, which has no branch. */
static int32_t hold_nodes(const recorder *self, const spoor_tree_walk *walk, const crossing *own)
{
    const double time = self->partial_arg->levels->edge[own->level];
    int32_t node = own->sample;
    int32_t parent = walk->links[node].parent;
    for (; parent != SPOOR_NONE && self->trees->nodes[parent].time < time;
         parent = walk->links[node].parent) {
        node = parent;
    }
    self->demes[node].ceiling = SPOOR_MIN(self->demes[node].ceiling, own->level);
    if (parent != SPOOR_NONE) {
        self->demes[parent].floor = SPOOR_MAX(self->demes[parent].floor, own->level);
    }
    return parent == SPOOR_NONE ? SPOOR_NONE : node;
}

/* `rows` has room for twice the crossings. Its second half then lists those under way. */
static void sweep(const recorder *self, spoor_tree_walk *walk, spoor_keyed_row *rows)
{
    const spoor_strip *strip = &self->partial_arg->strip;
    for (size_t index = 0; index < self->count; index++) {
        rows[index] = (spoor_keyed_row){self->crossings[index].first_step, (int32_t) index};
    }
    spoor_keyed_row *open = rows + self->count;
    spoor_order_rows(rows, open, self->count);
    for (size_t step = 0, next = 0, num_open = 0; step <= strip->num_steps; step++) {
        const uint32_t column = strip->steps[step].first_column;
        spoor_tree_walk_seek(walk, column);
        for (; next < self->count && rows[next].key == step; next++) {
            open[num_open++] = rows[next];
        }
        for (size_t index = num_open; index-- > 0;) {
            crossing *own = &self->crossings[open[index].row];
            const bool ends = own->end_step == step;
            move_crossing(self, own, ends ? SPOOR_NONE : hold_nodes(self, walk, own), column);
            open[index] = ends ? open[--num_open] : open[index];
        }
    }
}

int spoor_migrations_export(const spoor_partial_arg *partial_arg, spoor_trees *trees,
                            spoor_node_demes **demes, spoor_error *error)
{
    if (partial_arg->levels->structure == NULL) {
        return SPOOR_OK;
    }
    free(*demes);
    *demes = malloc(trees->num_nodes * sizeof(**demes));
    if (*demes == NULL) {
        return spoor_no_memory(error);
    }
    recorder self = {partial_arg, trees, *demes};
    for (size_t node = 0; node < trees->num_nodes; node++) {
        self.demes[node] = (spoor_node_demes){.ceiling = SPOOR_LEVELS};
    }
    bool listed = true;
    for (uint32_t rank = 0; listed && rank < partial_arg->num_threaded; rank++) {
        listed = survey_lineage(&self, rank);
    }
    spoor_keyed_row *rows = listed ? calloc(2 * self.count + 1, sizeof(*rows)) : NULL;
    spoor_tree_walk walk = {0};
    const int status =
        rows == NULL ? spoor_no_memory(error) : spoor_tree_walk_start(&walk, trees, error);
    if (status == SPOOR_OK) {
        sweep(&self, &walk, rows);
        spoor_place_nodes(partial_arg->levels, self.demes, trees);
    }
    spoor_tree_walk_free(&walk);
    free(rows);
    free(self.crossings);
    spoor_name_demes(partial_arg->levels, trees);
    return status == SPOOR_OK ? spoor_trees_finish(trees, error) : status;
}

void spoor_place_nodes(const spoor_levels *levels, const spoor_node_demes *demes,
                       spoor_trees *trees)
{
    for (size_t node = 0; node < trees->num_nodes; node++) {
        const double time = trees->nodes[node].time;
        size_t level = spoor_level_of(levels, time);
        while (demes[node].below.in[level] == SPOOR_NO_DEME) {
            level--;
        }
        trees->nodes[node].population = (int32_t) spoor_demography_ancestor_at(
            levels->structure->history, demes[node].below.in[level], time);
    }
}
