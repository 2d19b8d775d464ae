#include "model/tree_states.h"

#include <string.h>

#include "base/numeric.h"

enum {
    BELOW = SPOOR_NO_STATE + 1, /* The row of the samples below one mutation. */
    NUM_ROWS,
    MOST_CLADE_WORDS = 8 /* Wider rows for every node would take more memory than the edges. */
};

int spoor_tree_states_start(spoor_tree_states *states, const spoor_trees *trees, size_t num_words,
                            spoor_error *error)
{
    *states = (spoor_tree_states){.num_words = num_words};
    spoor_arena *arena = &states->arena;
    states->bit_of_node = SPOOR_NEW(arena, int32_t, trees->num_nodes);
    states->queue = SPOOR_NEW(arena, int32_t, trees->num_nodes + 1);
    states->rows = SPOOR_NEW(arena, uint64_t, num_words * NUM_ROWS);
    states->sampled = SPOOR_NEW(arena, uint64_t, num_words);
    states->isolated = SPOOR_NEW(arena, uint64_t, num_words);
    if (num_words <= MOST_CLADE_WORDS) {
        states->clades = SPOOR_NEW(arena, uint64_t, num_words * trees->num_nodes);
        states->is_fresh = SPOOR_NEW(arena, bool, trees->num_nodes);
    }
    if (arena->failed) {
        return spoor_no_memory(error);
    }
    memset(states->bit_of_node, SPOOR_NONE, trees->num_nodes * sizeof(int32_t));
    return spoor_tree_walk_start(&states->walk, trees, error);
}

void spoor_tree_states_add_samples(spoor_tree_states *states, const int32_t *nodes, size_t count,
                                   size_t first_bit)
{
    for (size_t bit = first_bit; bit < first_bit + count; bit++) {
        states->last_sampled = SPOOR_MAX(states->last_sampled, *nodes);
        states->bit_of_node[*nodes++] = (int32_t) bit;
        spoor_set_bit(states->sampled, bit);
        spoor_set_bit(states->isolated, bit);
    }
}

static inline void note_isolation(const spoor_tree_states *self, int32_t node)
{
    if (node > self->last_sampled || self->bit_of_node[node] == SPOOR_NONE) {
        return;
    }
    const spoor_tree_links links = self->walk.links[node];
    if (links.parent == SPOOR_NONE && links.first_child == SPOOR_NONE) {
        spoor_set_bit(self->isolated, (size_t) self->bit_of_node[node]);
    } else {
        spoor_clear_bit(self->isolated, (size_t) self->bit_of_node[node]);
    }
}

static void note_edges(const spoor_tree_states *self, const int32_t *order, size_t first,
                       size_t end)
{
    for (size_t place = first; place < end; place++) {
        const spoor_edge *edge = &self->walk.trees->edges[order[place]];
        note_isolation(self, edge->child);
        note_isolation(self, edge->parent);
        for (int32_t node = edge->parent;
             self->is_fresh != NULL && node != SPOOR_NONE && self->is_fresh[node];
             node = self->walk.links[node].parent) {
            self->is_fresh[node] = false;
        }
    }
}

static void seek(spoor_tree_states *self, double coordinate)
{
    const spoor_tree_walk before = self->walk;
    spoor_tree_walk_seek(&self->walk, coordinate);
    note_edges(self, before.trees->removal, before.removed, self->walk.removed);
    note_edges(self, before.trees->insertion, before.inserted, self->walk.inserted);
}

/* Set the bits of the samples below `top`. The walk is breadth first and has no branch, since the
 * shape of a tree cannot be predicted. */
static void mark_samples(const spoor_tree_states *self, int32_t top, uint64_t *row)
{
    const spoor_tree_links *links = self->walk.links;
    int32_t *queue = self->queue;
    queue[0] = top;
    queue[1] = links[top].first_child;
    size_t count = 1 + (queue[1] != SPOOR_NONE);
    for (size_t next = 1; next < count; next++) {
        const spoor_tree_links *own = &links[queue[next]];
        queue[count] = own->next_sibling;
        count += own->next_sibling != SPOOR_NONE;
        queue[count] = own->first_child;
        count += own->first_child != SPOOR_NONE;
    }
    size_t num_bits = 0;
    for (size_t next = 0; next < count; next++) {
        queue[num_bits] = self->bit_of_node[queue[next]];
        num_bits += queue[num_bits] != SPOOR_NONE;
    }
    for (size_t next = 0; next < num_bits; next++) {
        spoor_set_bit(row, (size_t) queue[next]);
    }
}

static uint64_t *clade_of(const spoor_tree_states *self, int32_t node)
{
    return self->clades + (size_t) node * self->num_words;
}

/* The same from the rows of clades, making again only those that the last edges changed. */
static void copy_clade(const spoor_tree_states *self, int32_t top, uint64_t *row)
{
    const spoor_tree_links *links = self->walk.links;
    const size_t num_words = self->num_words;
    int32_t *queue = self->queue;
    queue[0] = top;
    size_t count = !self->is_fresh[top];
    for (size_t next = 0; next < count; next++) {
        for (int32_t child = links[queue[next]].first_child; child != SPOOR_NONE;
             child = links[child].next_sibling) {
            queue[count] = child;
            count += !self->is_fresh[child];
        }
    }
    while (count > 0) {
        const int32_t node = queue[--count];
        uint64_t *clade = clade_of(self, node);
        for (size_t word = 0; word < num_words; word++) {
            uint64_t bits = 0;
            for (int32_t child = links[node].first_child; child != SPOOR_NONE;
                 child = links[child].next_sibling) {
                bits |= clade_of(self, child)[word];
            }
            clade[word] = bits;
        }
        if (node <= self->last_sampled && self->bit_of_node[node] != SPOOR_NONE) {
            spoor_set_bit(clade, (size_t) self->bit_of_node[node]);
        }
        self->is_fresh[node] = true;
    }
    memcpy(row, clade_of(self, top), num_words * sizeof(*row));
}

/* False if its state is no base, or is one too many. */
static bool apply(spoor_tree_states *self, const spoor_mutation *mutation)
{
    int state = 0;
    while (state < self->count && self->letters[state] != mutation->derived) {
        state++;
    }
    if (state == SPOOR_MOST_STATES || mutation->derived == SPOOR_NOT_A_BASE) {
        return false;
    }
    self->count += state == self->count;
    self->letters[state] = mutation->derived;
    uint64_t *below = spoor_tree_states_row(self, BELOW);
    (self->clades != NULL ? copy_clade : mark_samples)(self, mutation->node, below);
    for (size_t word = 0; word < self->num_words; word++) {
        for (int other = 0; other <= SPOOR_NO_STATE; other++) {
            spoor_tree_states_row(self, other)[word] &= ~below[word];
        }
        spoor_tree_states_row(self, state)[word] |= below[word];
        below[word] = 0;
    }
    return true;
}

bool spoor_tree_states_move(spoor_tree_states *states, size_t site)
{
    const spoor_trees *trees = states->walk.trees;
    seek(states, trees->sites[site].position);
    memset(states->rows, 0, NUM_ROWS * states->num_words * sizeof(uint64_t));
    for (size_t word = 0; word < states->num_words; word++) {
        spoor_tree_states_row(states, 0)[word] = states->sampled[word] & ~states->isolated[word];
        spoor_tree_states_row(states, SPOOR_NO_STATE)[word] = states->isolated[word];
    }
    states->letters[0] = trees->sites[site].ancestral;
    states->count = 1;
    for (; states->next_mutation < trees->num_mutations; states->next_mutation++) {
        const spoor_mutation *mutation = &trees->mutations[states->next_mutation];
        if ((size_t) mutation->site > site) {
            break;
        }
        if ((size_t) mutation->site == site && !apply(states, mutation)) {
            return false;
        }
    }
    return states->letters[0] != SPOOR_NOT_A_BASE;
}

void spoor_tree_states_free(spoor_tree_states *states)
{
    spoor_tree_walk_free(&states->walk);
    spoor_arena_free(&states->arena);
}
