#include <string.h>

#include "arg/convert.h"
#include "base/numeric.h"
#include "base/order.h"
#include "model/tree_walk.h"

/* The rank of a node with no imported sample below it. */
#define NO_RANK UINT32_MAX

typedef struct {
    uint32_t own;    /* If it is an imported sample. */
    uint32_t lowest; /* At or below it. */
    int32_t renumbered;
} node_state;

typedef struct {
    spoor_partial_arg *partial_arg;
    uint32_t count;
    spoor_tree_walk walk;
    node_state *nodes;
    bool *is_stale; /* By rank: the end of its lineage may have moved. */
    uint32_t *stale;
    size_t num_stale;
    size_t next_mutation;
    /* The migrations by their left ends, and those under way, each with its lineage as the key. */
    spoor_keyed_row *migrations, *open;
    size_t next_migration, num_open;
} importer;

static void mark_stale(importer *self, uint32_t rank)
{
    if (rank != NO_RANK && !self->is_stale[rank]) {
        self->is_stale[rank] = true;
        self->stale[self->num_stale++] = rank;
    }
}

static void relabel(importer *self, int32_t node)
{
    const spoor_tree_links *links = self->walk.links;
    for (; node != SPOOR_NONE; node = links[node].parent) {
        uint32_t lowest = self->nodes[node].own;
        for (int32_t child = links[node].first_child; child != SPOOR_NONE;
             child = links[child].next_sibling) {
            lowest = SPOOR_MIN(lowest, self->nodes[child].lowest);
        }
        if (lowest == self->nodes[node].lowest) {
            return;
        }
        mark_stale(self, self->nodes[node].lowest);
        mark_stale(self, self->nodes[node].own);
        self->nodes[node].lowest = lowest;
        for (int32_t child = links[node].first_child; child != SPOOR_NONE;
             child = links[child].next_sibling) {
            mark_stale(self, self->nodes[child].lowest);
        }
    }
}

static void note_edges(importer *self, const int32_t *order, size_t first, size_t end)
{
    for (size_t place = first; place < end; place++) {
        const spoor_edge *edge = &self->walk.trees->edges[order[place]];
        mark_stale(self, self->nodes[edge->child].lowest);
        relabel(self, edge->parent);
    }
}

/* A migration goes to the lower edge of its level, or the first above the sample. */
static uint32_t path_of(const importer *self, uint32_t rank)
{
    spoor_partial_arg *partial_arg = self->partial_arg;
    const spoor_levels *levels = partial_arg->levels;
    const spoor_structure *structure = levels->structure;
    if (structure == NULL) {
        return 0;
    }
    const double age = spoor_age_of(&partial_arg->strip, rank);
    const size_t lowest = spoor_level_of(levels, nextafter(age, INFINITY)) + 1;
    const spoor_tree_migration *last_in[SPOOR_LEVELS + 1] = {0};
    for (const spoor_keyed_row *open = self->open; open < self->open + self->num_open; open++) {
        if (open->key == rank) {
            const spoor_tree_migration *own = &self->walk.trees->migrations[open->row];
            const size_t level = spoor_level_of(levels, nextafter(own->time, INFINITY));
            const spoor_tree_migration **last = &last_in[SPOOR_MAX(level, lowest)];
            *last = *last == NULL || *last < own ? own : *last;
        }
    }
    spoor_deme_path path = {{structure->deme_of[partial_arg->strip.order[rank]]}};
    for (size_t level = 1; level < SPOOR_LEVELS; level++) {
        const uint8_t below = path.in[level - 1];
        path.in[level] = level + 1 == SPOOR_LEVELS ? structure->likeliest[below].in[level]
                         : last_in[level] != NULL
                             ? structure->inherited[last_in[level]->dest].in[level]
                             : structure->inherited[below].in[level];
    }
    return spoor_partial_arg_add_path(partial_arg, &path);
}

/* A migration may begin, end or pass to another lineage where no edge of that lineage does. */
static void note_migrations(importer *self, uint32_t column)
{
    const spoor_trees *trees = self->walk.trees;
    for (; self->next_migration < trees->num_migrations &&
           self->migrations[self->next_migration].key <= column;
         self->next_migration++) {
        self->open[self->num_open++] =
            (spoor_keyed_row){NO_RANK, self->migrations[self->next_migration].row};
    }
    for (size_t index = self->num_open; index-- > 0;) {
        spoor_keyed_row *open = &self->open[index];
        const spoor_tree_migration *own = &trees->migrations[open->row];
        const uint32_t rank = own->right > column ? self->nodes[own->node].lowest : NO_RANK;
        if (rank != open->key) {
            mark_stale(self, rank);
            mark_stale(self, (uint32_t) open->key);
            open->key = rank;
        }
        *open = own->right > column ? *open : self->open[--self->num_open];
    }
}

static void update_lineage(importer *self, uint32_t rank, uint32_t step)
{
    spoor_partial_arg *partial_arg = self->partial_arg;
    int32_t node = self->walk.trees->samples[partial_arg->strip.order[rank]];
    while (node != SPOOR_NONE && self->nodes[node].lowest == rank) {
        node = self->walk.links[node].parent;
    }
    spoor_lineage_piece piece = {step, SPOOR_NONE, SPOOR_NONE, path_of(self, rank), INFINITY};
    if (node != SPOOR_NONE) {
        node_state *end = &self->nodes[node];
        end->renumbered =
            end->renumbered == SPOOR_NONE ? (int32_t) partial_arg->num_nodes++ : end->renumbered;
        piece = (spoor_lineage_piece){step, (int32_t) end->lowest, end->renumbered, piece.path,
                                      self->walk.trees->nodes[node].time};
    }
    const spoor_lineage *lineage = &partial_arg->lineages[rank];
    const spoor_lineage_piece *last =
        lineage->count == 0 ? NULL : &lineage->pieces[lineage->count - 1];
    if (last == NULL || last->node != piece.node || last->target != piece.target ||
        memcmp(&partial_arg->paths[last->path], &partial_arg->paths[piece.path],
               sizeof(spoor_deme_path)) != 0) {
        spoor_partial_arg_add_piece(partial_arg, rank, piece);
    }
}

/* Whether two or more imported lineages meet at a node, or one starts there. */
static bool is_junction(const importer *self, int32_t node, int32_t *child_out)
{
    int arriving = self->nodes[node].own == NO_RANK ? 0 : 2;
    for (int32_t child = self->walk.links[node].first_child; child != SPOOR_NONE && arriving < 2;
         child = self->walk.links[child].next_sibling) {
        if (self->nodes[child].lowest != NO_RANK) {
            arriving++;
            *child_out = child;
        }
    }
    return arriving > 1;
}

/* The branch of the imported samples' tree that holds the branch above `node`. Its `high` is
 * infinite if it is above them all. */
static spoor_change branch_through(const importer *self, int32_t node)
{
    const spoor_node *nodes = self->walk.trees->nodes;
    int32_t bottom = node;
    for (int32_t child = node; !is_junction(self, bottom, &child);) {
        bottom = child;
    }
    int32_t top = self->walk.links[node].parent;
    for (int32_t child = node; top != SPOOR_NONE && !is_junction(self, top, &child);) {
        top = self->walk.links[top].parent;
    }
    return (spoor_change){nodes[bottom].time, top == SPOOR_NONE ? INFINITY : nodes[top].time,
                          self->nodes[node].lowest};
}

/* The allele that the genealogy gives a sample whose call is missing. */
static void impute(const importer *self, size_t column, uint32_t rank, size_t first, size_t end)
{
    const spoor_trees *trees = self->walk.trees;
    const spoor_strip *strip = &self->partial_arg->strip;
    char state = trees->sites[column].ancestral;
    for (size_t index = first; index < end; index++) {
        const spoor_mutation mutation = trees->mutations[index];
        int32_t node = trees->samples[strip->order[rank]];
        while (node != SPOOR_NONE && trees->nodes[node].time < trees->nodes[mutation.node].time) {
            node = self->walk.links[node].parent;
        }
        state = node == mutation.node ? mutation.derived : state;
    }
    uint64_t *word = &strip->alleles[spoor_word_of(strip, column / SPOOR_BLOCK, rank)];
    (state == '1' ? spoor_set_bit : spoor_clear_bit)(word, column % SPOOR_BLOCK);
}

static void import_column(importer *self, size_t column)
{
    const spoor_trees *trees = self->walk.trees;
    const spoor_strip *strip = &self->partial_arg->strip;
    const size_t first = self->next_mutation;
    for (; self->next_mutation < trees->num_mutations &&
           (size_t) trees->mutations[self->next_mutation].site == column;
         self->next_mutation++) {
        const int32_t node = trees->mutations[self->next_mutation].node;
        if (self->nodes[node].lowest != NO_RANK) {
            const spoor_change change = branch_through(self, node);
            if (isfinite(change.high)) {
                spoor_partial_arg_add_change(self->partial_arg, column, change);
            }
        }
    }
    for (uint32_t rank = 0; strip->uncalled != NULL && rank < self->count; rank++) {
        if (!(spoor_called_in(strip, column / SPOOR_BLOCK, rank) >> column % SPOOR_BLOCK & 1)) {
            impute(self, column, rank, first, self->next_mutation);
        }
    }
}

static void sweep(importer *self)
{
    const spoor_strip *strip = &self->partial_arg->strip;
    const spoor_trees *trees = self->walk.trees;
    memset(self->nodes, SPOOR_NONE, trees->num_nodes * sizeof(*self->nodes));
    for (uint32_t rank = 0; rank < self->count; rank++) {
        self->nodes[trees->samples[strip->order[rank]]] =
            (node_state){rank, rank, (int32_t) strip->order[rank]};
        mark_stale(self, rank);
    }
    for (size_t row = 0; row < trees->num_migrations; row++) {
        self->migrations[row] =
            (spoor_keyed_row){(uint64_t) trees->migrations[row].left, (int32_t) row};
    }
    spoor_order_rows(self->migrations, self->open, trees->num_migrations);
    for (uint32_t step = 0; step < strip->num_steps; step++) {
        const spoor_tree_walk before = self->walk;
        spoor_tree_walk_seek(&self->walk, strip->steps[step].first_column);
        note_edges(self, trees->removal, before.removed, self->walk.removed);
        note_edges(self, trees->insertion, before.inserted, self->walk.inserted);
        note_migrations(self, strip->steps[step].first_column);
        while (self->num_stale > 0) {
            const uint32_t rank = self->stale[--self->num_stale];
            self->is_stale[rank] = false;
            update_lineage(self, rank, step);
        }
        for (size_t column = strip->steps[step].first_column;
             column < strip->steps[step + 1].first_column; column++) {
            import_column(self, column);
        }
    }
    while (self->partial_arg->num_threaded < self->count) {
        spoor_partial_arg_close_lineage(self->partial_arg);
    }
}

int spoor_partial_arg_import(spoor_partial_arg *partial_arg, const spoor_trees *trees,
                             uint32_t count, spoor_error *error)
{
    spoor_arena arena = {0};
    importer self = {
        .partial_arg = partial_arg,
        .count = count,
        .nodes = SPOOR_NEW(&arena, node_state, trees->num_nodes),
        .is_stale = SPOOR_NEW(&arena, bool, count),
        .stale = SPOOR_NEW(&arena, uint32_t, count),
        .migrations = SPOOR_NEW(&arena, spoor_keyed_row, trees->num_migrations),
        .open = SPOOR_NEW(&arena, spoor_keyed_row, trees->num_migrations),
    };
    const int status = arena.failed || partial_arg->failed
                           ? spoor_no_memory(error)
                           : spoor_tree_walk_start(&self.walk, trees, error);
    if (status == SPOOR_OK) {
        sweep(&self);
    }
    spoor_tree_walk_free(&self.walk);
    spoor_arena_free(&arena);
    return status;
}
