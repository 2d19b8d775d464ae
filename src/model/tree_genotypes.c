#include "model/tree_genotypes.h"

#include <string.h>

#include "model/tree_states.h"

static int add_biallelic(const spoor_tree_states *states, int64_t position, int derived_state,
                         spoor_contig *contig, spoor_error *error)
{
    if (spoor_contig_reserve(contig, contig->num_sites + 1, error)) {
        return error->status;
    }
    const size_t site = contig->num_sites++;
    contig->position[site] = position;
    contig->flags[site] = SPOOR_SITE_POLARISED;
    const uint64_t *derived = spoor_tree_states_row(states, derived_state);
    const uint64_t *missing = spoor_tree_states_row(states, SPOOR_NO_STATE);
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

static int add_multiallelic(const spoor_tree_states *states, int64_t position, spoor_contig *contig,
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
        for (int state = 0; state < SPOOR_MOST_STATES; state++) {
            panel->multiallelic[site].of_allele[state] = SPOOR_KERNEL(spoor_count_bits)(
                spoor_tree_states_row(states, state) + first_word, panel->words_per_site);
        }
        first_word += panel->words_per_site;
    }
    return SPOOR_OK;
}

static int add_site(const spoor_tree_states *states, int64_t position, spoor_contig *contig,
                    spoor_error *error)
{
    int num_derived = 0;
    int derived_state = 1;
    for (int state = 1; state < states->count; state++) {
        if (states->count == 2 ||
            SPOOR_KERNEL(spoor_count_bits)(spoor_tree_states_row(states, state),
                                           states->num_words) > 0) {
            num_derived++;
            derived_state = state;
        }
    }
    return num_derived > 1 ? add_multiallelic(states, position, contig, error)
                           : add_biallelic(states, position, derived_state, contig, error);
}

static int add_sites(spoor_tree_states *states, const spoor_trees *trees, spoor_contig *contig,
                     spoor_error *error)
{
    for (size_t site = 0; site < trees->num_sites; site++) {
        const int64_t position = spoor_trees_position(trees->sites[site].position);
        const bool is_wanted =
            position >= contig->start && position <= contig->end &&
            (contig->callable.count == 0 || spoor_mask_contains(&contig->callable, position));
        if (is_wanted && spoor_tree_states_move(states, site) &&
            add_site(states, position, contig, error)) {
            return error->status;
        }
    }
    return SPOOR_OK;
}

/* Every panel starts a word. */
static void add_samples(spoor_tree_states *states, const int32_t *nodes, const spoor_contig *contig)
{
    size_t first_bit = 0;
    for (size_t index = 0; index < contig->num_panels; index++) {
        const spoor_panel *panel = &contig->panels[index];
        spoor_tree_states_add_samples(states, nodes, panel->num_haplotypes, first_bit);
        nodes += panel->num_haplotypes;
        first_bit += 64 * panel->words_per_site;
    }
}

int spoor_trees_fill_contig(const spoor_trees *trees, spoor_contig *contig, spoor_error *error)
{
    size_t num_words = 0;
    for (size_t index = 0; index < contig->num_panels; index++) {
        num_words += contig->panels[index].words_per_site;
    }
    spoor_tree_states states;
    int status = spoor_tree_states_start(&states, trees, num_words, error);
    if (status == SPOOR_OK) {
        add_samples(&states, trees->samples, contig);
        contig->polarised = true;
        status = add_sites(&states, trees, contig, error);
    }
    spoor_tree_states_free(&states);
    return status;
}
