#include "arg/mutations.h"

#include "base/numeric.h"
#include "model/tree_walk.h"

enum {
    IMPOSSIBLE = 1 << 28 /* As a count of mutations. */
};

typedef struct {
    uint32_t stamp;  /* The pass that the other fields belong to. */
    int32_t awaited; /* Children not yet known to be all carriers. */
    int32_t cost[2]; /* The fewest mutations below, given each state. */
    int32_t haplotype;
    bool state;
} node_state;

typedef struct {
    const spoor_variants *variants;
    spoor_trees *trees;
    spoor_tree_walk walk;
    node_state *nodes;
    uint32_t stamp;
    int32_t *downward; /* The tree's nodes, parents first. */
    size_t tree_size;
    double listed_at; /* The left end of the tree that is listed. */
} placer;

static uint64_t word_of(const placer *self, const uint64_t *row, size_t word, bool inverted)
{
    const size_t count = self->trees->num_samples;
    const uint64_t valid =
        word + 1 == spoor_words_for(count) ? spoor_last_word_mask(count) : UINT64_MAX;
    return (inverted ? ~row[word] : row[word]) & valid;
}

/* The node whose samples are just the carriers, or SPOOR_NONE. This is the usual case, and it
 * costs only as much as there are carriers. Missing calls count as non-carriers. */
static int32_t find_clade(placer *self, size_t site, bool inverted)
{
    const uint64_t *derived = spoor_derived_row(&self->variants->panel, site);
    const uint64_t *missing = spoor_missing_row(&self->variants->panel, site);
    const spoor_tree_links *links = self->walk.links;
    self->stamp++;
    int32_t top = SPOOR_NONE;
    int64_t num_tops = 0;
    for (size_t word = 0; word < spoor_words_for(self->trees->num_samples); word++) {
        uint64_t carriers = word_of(self, derived, word, inverted) & ~(missing ? missing[word] : 0);
        for (; carriers != 0; carriers &= carriers - 1) {
            top = self->trees->samples[64 * word + __builtin_ctzll(carriers)];
            num_tops += links[top].first_child == SPOOR_NONE ? 1 : IMPOSSIBLE;
            for (int32_t node = links[top].parent; node != SPOOR_NONE; node = links[node].parent) {
                node_state *state = &self->nodes[node];
                if (state->stamp != self->stamp) {
                    state->stamp = self->stamp;
                    state->awaited = state->haplotype != SPOOR_NONE;
                    for (int32_t child = links[node].first_child; child != SPOOR_NONE;
                         child = links[child].next_sibling) {
                        state->awaited++;
                    }
                    state->cost[0] = state->awaited;
                }
                if (--state->awaited > 0) {
                    break;
                }
                num_tops -= state->cost[0] - 1;
                top = node;
            }
        }
    }
    return num_tops == 1 ? top : SPOOR_NONE;
}

static void list_tree(placer *self)
{
    const spoor_tree_links *links = self->walk.links;
    self->listed_at = self->walk.left;
    self->tree_size = 0;
    self->stamp++;
    for (size_t sample = 0; sample < self->trees->num_samples; sample++) {
        int32_t root = self->trees->samples[sample];
        if (self->nodes[root].stamp == self->stamp) {
            continue;
        }
        while (links[root].parent != SPOOR_NONE) {
            root = links[root].parent;
        }
        size_t next = self->tree_size;
        for (self->downward[self->tree_size++] = root; next < self->tree_size; next++) {
            self->nodes[self->downward[next]].stamp = self->stamp;
            for (int32_t child = links[self->downward[next]].first_child; child != SPOOR_NONE;
                 child = links[child].next_sibling) {
                self->downward[self->tree_size++] = child;
            }
        }
    }
}

/* Sankoff's costs, from the tips up. Returns those of the site's two ancestral states. */
static void count_costs(placer *self, size_t site, int32_t totals_out[2])
{
    const uint64_t *derived = spoor_derived_row(&self->variants->panel, site);
    const uint64_t *missing = spoor_missing_row(&self->variants->panel, site);
    for (size_t place = 0; place < self->tree_size; place++) {
        node_state *state = &self->nodes[self->downward[place]];
        state->cost[0] = state->cost[1] = 0;
        if (state->haplotype != SPOOR_NONE && !(missing && spoor_bit(missing, state->haplotype))) {
            state->cost[!spoor_bit(derived, state->haplotype)] = IMPOSSIBLE;
        }
    }
    totals_out[0] = totals_out[1] = 0;
    for (size_t place = self->tree_size; place-- > 0;) {
        const int32_t *cost = self->nodes[self->downward[place]].cost;
        const int32_t parent = self->walk.links[self->downward[place]].parent;
        int32_t *above = parent == SPOOR_NONE ? totals_out : self->nodes[parent].cost;
        above[0] += SPOOR_MIN(cost[0], cost[1] + 1);
        above[1] += SPOOR_MIN(cost[1], cost[0] + 1);
    }
}

static void add_mutation(placer *self, int32_t site, int32_t node, bool state)
{
    spoor_trees *trees = self->trees;
    spoor_trees_add_mutation(trees, (spoor_mutation){NAN, site, node, (char) ('0' + state)});
}

static void place_by_parsimony(placer *self, size_t column, const spoor_column_site *about)
{
    if (self->listed_at != self->walk.left) {
        list_tree(self);
    }
    int32_t totals[2];
    count_costs(self, about->site, totals);
    const bool ancestral = !about->polarised && (totals[0] == totals[1] ? !about->minor_is_derived
                                                                        : totals[1] < totals[0]);
    const int32_t site =
        spoor_trees_add_site(self->trees, (double) column, (char) ('0' + ancestral));
    for (size_t place = 0; place < self->tree_size; place++) {
        const int32_t node = self->downward[place];
        const int32_t parent = self->walk.links[node].parent;
        const bool inherited = parent == SPOOR_NONE ? ancestral : self->nodes[parent].state;
        node_state *own = &self->nodes[node];
        /* A tie delays the change, so that it falls nearer the tips, as errors do. */
        own->state = own->cost[!inherited] + 1 < own->cost[inherited] ? !inherited : inherited;
        if (own->state != inherited) {
            add_mutation(self, site, node, own->state);
        }
    }
}

static void place_column(placer *self, size_t column, const spoor_column_site *about)
{
    if (about->site == SPOOR_NO_SITE) {
        spoor_trees_add_site(self->trees, (double) column, '0');
        return;
    }
    spoor_tree_walk_seek(&self->walk, (double) column);
    const bool inverted = !about->polarised && !about->minor_is_derived;
    const int32_t clade = find_clade(self, about->site, inverted);
    if (clade == SPOOR_NONE) {
        place_by_parsimony(self, column, about);
    } else {
        add_mutation(self,
                     spoor_trees_add_site(self->trees, (double) column, (char) ('0' + inverted)),
                     clade, !inverted);
    }
}

int spoor_mutations_place(const spoor_variants *variants, size_t first_column, spoor_trees *trees,
                          spoor_error *error)
{
    spoor_arena arena = {0};
    placer self = {
        .variants = variants,
        .trees = trees,
        .nodes = SPOOR_NEW(&arena, node_state, trees->num_nodes),
        .downward = SPOOR_NEW(&arena, int32_t, trees->num_nodes),
        .listed_at = NAN,
    };
    int status =
        arena.failed ? spoor_no_memory(error) : spoor_tree_walk_start(&self.walk, trees, error);
    if (status == SPOOR_OK) {
        for (size_t node = 0; node < trees->num_nodes; node++) {
            self.nodes[node].haplotype = SPOOR_NONE;
        }
        for (size_t sample = 0; sample < trees->num_samples; sample++) {
            self.nodes[trees->samples[sample]].haplotype = (int32_t) sample;
        }
        for (size_t column = 0; column < (size_t) trees->length; column++) {
            place_column(&self, column, &variants->columns[first_column + column]);
        }
        status = trees->failed ? spoor_no_memory(error) : SPOOR_OK;
    }
    spoor_tree_walk_free(&self.walk);
    spoor_arena_free(&arena);
    return status;
}
