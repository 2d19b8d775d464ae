/* The state of each sample at the sites of a finished genealogy, one site after another. */
#pragma once

#include "model/tree_walk.h"

enum {
    /* As many as there are bases. */
    SPOOR_MOST_STATES = 4,
    SPOOR_NO_STATE = SPOOR_MOST_STATES /* Of the samples that the site's tree leaves out. */
};

typedef struct {
    char letters[SPOOR_MOST_STATES]; /* The ancestral state, then others as mutations bring them. */
    int count;
    size_t num_words; /* In a row. */
    uint64_t *rows;   /* See spoor_tree_states_row. */

    spoor_tree_walk walk;
    size_t next_mutation;
    int32_t *bit_of_node;
    int32_t last_sampled; /* Samples usually come first. */
    int32_t *queue;       /* Has room for the nodes and one more. */
    /* In a small sample, the samples below each node, and whether that row is up to date. Those of
     * the descendants of such a node are too. */
    uint64_t *clades;
    bool *is_fresh;
    uint64_t *sampled;
    uint64_t *isolated; /* Samples with no parent and no child in the present tree. */
    spoor_arena arena;
} spoor_tree_states;

/* Start with no samples. Free the states even if this fails. */
int spoor_tree_states_start(spoor_tree_states *states, const spoor_trees *trees, size_t num_words,
                            spoor_error *error);

/* Before the first site, give some nodes the bits from `first_bit` on. */
void spoor_tree_states_add_samples(spoor_tree_states *states, const int32_t *nodes, size_t count,
                                   size_t first_bit);

/* Move to a later site. False if it has an indel, or too many states. */
bool spoor_tree_states_move(spoor_tree_states *states, size_t site);

void spoor_tree_states_free(spoor_tree_states *states);

/* The samples that have a state, or SPOOR_NO_STATE. */
static inline uint64_t *spoor_tree_states_row(const spoor_tree_states *states, int state)
{
    return states->rows + (size_t) state * states->num_words;
}
