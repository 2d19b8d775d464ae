#include "model/tree_genotypes.h"

#include <string.h>

#include "model/tree_walk.h"

enum {
    MOST_STATES = 4,
    UNCALLED = MOST_STATES, /* The row after those of the states. */
};

/* Each sample's state at one site, as a row of bits for each state. Every panel starts a word. */
typedef struct {
    spoor_tree_walk walk;
    int32_t *bit_of_node;
    int32_t *queue; /* Has room for the nodes and one more. */
    size_t num_words;
    uint64_t *rows;
    uint64_t *sampled;
    uint64_t *isolated; /* Samples with no parent and no child in the present tree. */
    char states[MOST_STATES];
    int num_states;
} decoder;

static uint64_t *row_of(const decoder *self, int state)
{
    return self->rows + (size_t) state * self->num_words;
}

static void note_isolation(const decoder *self, int32_t node)
{
    const spoor_tree_links links = self->walk.links[node];
    if (self->bit_of_node[node] == SPOOR_NONE) {
        return;
    }
    if (links.parent == SPOOR_NONE && links.first_child == SPOOR_NONE) {
        spoor_set_bit(self->isolated, (size_t) self->bit_of_node[node]);
    } else {
        spoor_clear_bit(self->isolated, (size_t) self->bit_of_node[node]);
    }
}

static void note_edges(const decoder *self, const int32_t *order, size_t first, size_t end)
{
    for (size_t place = first; place < end; place++) {
        note_isolation(self, self->walk.trees->edges[order[place]].child);
        note_isolation(self, self->walk.trees->edges[order[place]].parent);
    }
}

static void seek(decoder *self, double coordinate)
{
    const spoor_tree_walk before = self->walk;
    spoor_tree_walk_seek(&self->walk, coordinate);
    note_edges(self, before.trees->removal, before.removed, self->walk.removed);
    note_edges(self, before.trees->insertion, before.inserted, self->walk.inserted);
}

/* Set the bits of the samples below `top`. The walk is breadth first and has no branch, since the
 * shape of a tree cannot be predicted. */
static void mark_samples(const decoder *self, int32_t top, uint64_t *row)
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

/* False if the site has too many states. */
static bool decode_site(decoder *self, char ancestral, const spoor_mutation *mutations,
                        size_t count)
{
    memset(self->rows, 0, (UNCALLED + 2) * self->num_words * sizeof(uint64_t));
    for (size_t word = 0; word < self->num_words; word++) {
        row_of(self, 0)[word] = self->sampled[word] & ~self->isolated[word];
        row_of(self, UNCALLED)[word] = self->isolated[word];
    }
    self->states[0] = ancestral;
    self->num_states = 1;
    for (size_t index = 0; index < count; index++) {
        const char *known = memchr(self->states, mutations[index].derived, self->num_states);
        if (known == NULL && self->num_states == MOST_STATES) {
            return false;
        }
        const int state = known == NULL ? self->num_states++ : (int) (known - self->states);
        self->states[state] = mutations[index].derived;
        uint64_t *below = row_of(self, UNCALLED + 1);
        mark_samples(self, mutations[index].node, below);
        for (size_t word = 0; word < self->num_words; word++) {
            for (int other = 0; other <= UNCALLED; other++) {
                row_of(self, other)[word] &= ~below[word];
            }
            row_of(self, state)[word] |= below[word];
            below[word] = 0;
        }
    }
    return true;
}

static int add_biallelic(const decoder *self, int64_t position, int derived_state,
                         spoor_contig *contig, spoor_error *error)
{
    if (spoor_contig_reserve(contig, contig->num_sites + 1, error)) {
        return error->status;
    }
    const size_t site = contig->num_sites++;
    contig->position[site] = position;
    contig->flags[site] = SPOOR_SITE_POLARISED;
    const uint64_t *derived = row_of(self, derived_state);
    const uint64_t *missing = row_of(self, UNCALLED);
    for (size_t index = 0; index < contig->num_panels; index++) {
        spoor_panel *panel = &contig->panels[index];
        const size_t words = panel->words_per_site;
        const uint32_t uncalled = SPOOR_KERNEL(spoor_count_bits)(missing, words);
        panel->counts[site] = (spoor_count){panel->num_haplotypes - uncalled,
                                            SPOOR_KERNEL(spoor_count_bits)(derived, words)};
        if (panel->genotypes != NULL) {
            panel->genotypes[site] = SPOOR_KERNEL(spoor_count_genotypes)(panel, derived, missing);
        }
        if (panel->derived != NULL) {
            if (uncalled > 0 && spoor_contig_allow_missing(contig, panel, error)) {
                return error->status;
            }
            memcpy(spoor_derived_row(panel, site), derived, words * sizeof(uint64_t));
        }
        if (panel->missing != NULL) {
            memcpy(spoor_missing_row(panel, site), missing, words * sizeof(uint64_t));
        }
        derived += words;
        missing += words;
    }
    return SPOOR_OK;
}

static int add_multiallelic(const decoder *self, int64_t position, spoor_contig *contig,
                            spoor_error *error)
{
    if (spoor_contig_reserve_multiallelic(contig, contig->num_multiallelic + 1, error)) {
        return error->status;
    }
    const size_t site = contig->num_multiallelic++;
    contig->multiallelic_position[site] = position;
    size_t first_word = 0;
    for (size_t index = 0; index < contig->num_panels; index++) {
        spoor_panel *panel = &contig->panels[index];
        for (int state = 0; state < MOST_STATES; state++) {
            panel->multiallelic[site].of_allele[state] = SPOOR_KERNEL(spoor_count_bits)(
                row_of(self, state) + first_word, panel->words_per_site);
        }
        first_word += panel->words_per_site;
    }
    return SPOOR_OK;
}

static int add_site(const decoder *self, int64_t position, spoor_contig *contig, spoor_error *error)
{
    int num_derived = 0;
    int derived_state = 1;
    for (int state = 1; state < self->num_states; state++) {
        if (self->num_states == 2 ||
            SPOOR_KERNEL(spoor_count_bits)(row_of(self, state), self->num_words) > 0) {
            num_derived++;
            derived_state = state;
        }
    }
    return num_derived > 1 ? add_multiallelic(self, position, contig, error)
                           : add_biallelic(self, position, derived_state, contig, error);
}

static int add_sites(decoder *self, spoor_contig *contig, spoor_error *error)
{
    const spoor_trees *trees = self->walk.trees;
    for (size_t site = 0, end = 0; site < trees->num_sites; site++) {
        const size_t first = end;
        while (end < trees->num_mutations && (size_t) trees->mutations[end].site == site) {
            end++;
        }
        const int64_t position = spoor_trees_position(trees->sites[site].position);
        if (position < contig->start || position > contig->end ||
            (contig->callable.count > 0 && !spoor_mask_contains(&contig->callable, position))) {
            continue;
        }
        seek(self, trees->sites[site].position);
        if (decode_site(self, trees->sites[site].ancestral, trees->mutations + first,
                        end - first) &&
            add_site(self, position, contig, error)) {
            return error->status;
        }
    }
    return SPOOR_OK;
}

static void number_samples(decoder *self, const spoor_trees *trees, const spoor_contig *contig)
{
    memset(self->bit_of_node, SPOOR_NONE, trees->num_nodes * sizeof(int32_t));
    const int32_t *sample = trees->samples;
    size_t first_bit = 0;
    for (size_t index = 0; index < contig->num_panels; index++) {
        const spoor_panel *panel = &contig->panels[index];
        for (size_t bit = first_bit; bit < first_bit + panel->num_haplotypes; bit++) {
            self->bit_of_node[*sample++] = (int32_t) bit;
            spoor_set_bit(self->sampled, bit);
            spoor_set_bit(self->isolated, bit);
        }
        first_bit += 64 * panel->words_per_site;
    }
}

int spoor_trees_fill_contig(const spoor_trees *trees, spoor_contig *contig, spoor_error *error)
{
    decoder self = {0};
    for (size_t index = 0; index < contig->num_panels; index++) {
        self.num_words += contig->panels[index].words_per_site;
    }
    spoor_arena arena = {0};
    self.bit_of_node = SPOOR_NEW(&arena, int32_t, trees->num_nodes);
    self.queue = SPOOR_NEW(&arena, int32_t, trees->num_nodes + 1);
    self.rows = SPOOR_NEW(&arena, uint64_t, (UNCALLED + 2) * self.num_words);
    self.sampled = SPOOR_NEW(&arena, uint64_t, self.num_words);
    self.isolated = SPOOR_NEW(&arena, uint64_t, self.num_words);
    int status =
        arena.failed ? spoor_no_memory(error) : spoor_tree_walk_start(&self.walk, trees, error);
    if (status == SPOOR_OK) {
        number_samples(&self, trees, contig);
        contig->polarised = true;
        status = add_sites(&self, contig, error);
    }
    spoor_tree_walk_free(&self.walk);
    spoor_arena_free(&arena);
    return status;
}
