#include "sim/selected_site.h"

#include <string.h>

static void open_gap(void *array, size_t index, size_t count, size_t size)
{
    char *gap = (char *) array + index * size;
    memmove(gap + size, gap, (count - 1 - index) * size);
}

static size_t make_place(spoor_replicate *replicate)
{
    spoor_contig *contig = replicate->contig;
    const bool continuous = replicate->scenario->continuous;
    const uint32_t base = (uint32_t) replicate->site;
    const int64_t position = contig->start + base;
    const size_t site =
        continuous ? spoor_lower_bound_real(replicate->exact_positions, contig->num_sites, base)
                   : spoor_lower_bound(contig->position, contig->num_sites, position);
    if ((!continuous && site < contig->num_sites && contig->position[site] == position) ||
        !spoor_replicate_add_site(replicate, base, base, SPOOR_NONE, NAN)) {
        return site;
    }
    open_gap(contig->position, site, contig->num_sites, sizeof(int64_t));
    contig->position[site] = position;
    if (continuous) {
        open_gap(replicate->exact_positions, site, contig->num_sites, sizeof(double));
        replicate->exact_positions[site] = base;
    }
    for (size_t index = 0; contig->holds & SPOOR_HAPLOTYPES && index < contig->num_panels;
         index++) {
        spoor_panel *panel = &contig->panels[index];
        open_gap(panel->derived, site, contig->num_sites, panel->words_per_site * sizeof(uint64_t));
    }
    return site;
}

/* The site of the trees at the selected base, with no mutation. Sites and mutations are still one
 * to one. */
static int32_t clear_tree_site(spoor_trees *trees, double base, char ancestral)
{
    for (size_t site = 0; site < trees->num_sites; site++) {
        if (trees->sites[site].position == base) {
            trees->mutations[site] = trees->mutations[--trees->num_mutations];
            return (int32_t) site;
        }
    }
    return spoor_trees_add_site(trees, base, ancestral);
}

/* A mutation goes above each greatest subtree of carriers. */
static void add_to_trees(spoor_replicate *replicate)
{
    spoor_trees *trees = replicate->trees;
    spoor_arena arena = {0};
    int32_t *parents = SPOOR_NEW(&arena, int32_t, trees->num_nodes);
    bool *mixed = SPOOR_NEW(&arena, bool, trees->num_nodes);
    replicate->failed |= arena.failed || trees->failed;
    if (!replicate->failed) {
        const char *alleles = replicate->scenario->alleles;
        const int32_t site = clear_tree_site(trees, replicate->site, alleles[0]);
        memset(parents, SPOOR_NONE, trees->num_nodes * sizeof(*parents));
        for (const spoor_edge *edge = trees->edges; edge < trees->edges + trees->num_edges;
             edge++) {
            if (edge->left <= replicate->site && replicate->site < edge->right) {
                parents[edge->child] = edge->parent;
            }
        }
        for (size_t sample = 0; sample < trees->num_samples; sample++) {
            for (int32_t node = (int32_t) sample;
                 !replicate->carriers[sample] && node != SPOOR_NONE && !mixed[node];
                 node = parents[node]) {
                mixed[node] = true;
            }
        }
        for (size_t node = 0; node < trees->num_nodes; node++) {
            if (!mixed[node] && parents[node] != SPOOR_NONE && mixed[parents[node]]) {
                spoor_trees_add_mutation(trees,
                                         (spoor_mutation){NAN, site, (int32_t) node, alleles[1]});
            }
        }
    }
    spoor_arena_free(&arena);
}

int64_t spoor_add_selected_site(spoor_replicate *replicate)
{
    const spoor_contig *contig = replicate->contig;
    const size_t site = make_place(replicate);
    const bool *carries = replicate->carriers;
    const bool has_rows = contig->holds & SPOOR_HAPLOTYPES && !replicate->failed;
    for (size_t index = 0; has_rows && index < contig->num_panels; index++) {
        const spoor_panel *panel = &contig->panels[index];
        uint64_t *row = spoor_derived_row(panel, site);
        memset(row, 0, panel->words_per_site * sizeof(*row));
        for (uint32_t haplotype = 0; haplotype < panel->num_haplotypes; haplotype++) {
            if (*carries++) {
                spoor_set_bit(row, haplotype);
            }
        }
    }
    if (replicate->trees != NULL && !replicate->scenario->continuous) {
        add_to_trees(replicate);
    }
    return (int64_t) site;
}
