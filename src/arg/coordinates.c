#include "arg/coordinates.h"

#include <stdlib.h>

#include "model/tree_walk.h"

static char letter_of(const spoor_contig *contig, size_t site, char state)
{
    if (contig->alleles == NULL) {
        return state;
    }
    return state == '0' ? contig->alleles[site].ancestral : contig->alleles[site].derived;
}

/* One site for each of the contig's, in place of one for each column. */
static void restate_sites(const spoor_variants *variants, spoor_trees *trees)
{
    const spoor_contig *contig = variants->contig;
    spoor_tree_site *of_columns = trees->sites;
    trees->sites = NULL;
    trees->num_sites = trees->site_capacity = 0;
    for (size_t site = 0, column = 0; site < contig->num_sites; site++) {
        while (column < variants->num_columns && (variants->columns[column].site == SPOOR_NO_SITE ||
                                                  variants->columns[column].site < site)) {
            column++;
        }
        const bool varies =
            column < variants->num_columns && variants->columns[column].site == site;
        const bool all_unpolarised = variants->panel.counts[site].derived > 0 &&
                                     !(contig->flags[site] & SPOOR_SITE_POLARISED);
        const char state = varies ? of_columns[column].ancestral : all_unpolarised ? '1' : '0';
        spoor_trees_add_site(trees, variants->site_coordinate[site],
                             letter_of(contig, site, state));
    }
    free(of_columns);
    for (size_t index = 0; index < trees->num_mutations; index++) {
        spoor_mutation *mutation = &trees->mutations[index];
        const size_t site = variants->columns[mutation->site].site;
        mutation->site = (int32_t) site;
        mutation->derived = letter_of(contig, site, mutation->derived);
    }
}

/* Put a mutation above each root. A binary tree has one; any other is searched for more. */
static void mutate_roots(const spoor_tree_walk *walk, spoor_mutation mutation, int32_t *last_site,
                         spoor_trees *trees)
{
    const bool is_binary = walk->inserted - walk->removed == 2 * trees->num_samples - 2;
    for (size_t sample = 0; sample < (is_binary ? 1 : trees->num_samples); sample++) {
        for (int32_t node = trees->samples[sample];
             node != SPOOR_NONE && last_site[node] != mutation.site + 1;
             node = walk->links[node].parent) {
            last_site[node] = mutation.site + 1;
            if (walk->links[node].parent == SPOOR_NONE) {
                mutation.node = node;
                spoor_trees_add_mutation(trees, mutation);
            }
        }
    }
}

/* A site at which everyone has the derived allele mutated above the root. */
static int add_substitutions(const spoor_variants *variants, spoor_trees *trees, spoor_error *error)
{
    const spoor_contig *contig = variants->contig;
    const size_t before = trees->num_mutations;
    int32_t *last_site = calloc(trees->num_nodes, sizeof(*last_site)); /* By node, from 1. */
    spoor_tree_walk walk = {0};
    const int status =
        last_site == NULL ? spoor_no_memory(error) : spoor_tree_walk_start(&walk, trees, error);
    for (size_t site = 0; status == SPOOR_OK && site < contig->num_sites; site++) {
        const spoor_count count = variants->panel.counts[site];
        if (count.derived > 0 && count.derived == count.called &&
            contig->flags[site] & SPOOR_SITE_POLARISED) {
            spoor_tree_walk_seek(&walk, trees->sites[site].position);
            mutate_roots(&walk,
                         (spoor_mutation){NAN, (int32_t) site, 0, letter_of(contig, site, '1')},
                         last_site, trees);
        }
    }
    spoor_tree_walk_free(&walk);
    free(last_site);
    return status == SPOOR_OK && trees->num_mutations > before ? spoor_trees_finish(trees, error)
                                                               : status;
}

static int name_samples(const spoor_contig *contig, spoor_trees *trees, spoor_error *error)
{
    trees->contig_name = spoor_arena_copy_text(&trees->arena, contig->name);
    size_t count = 0;
    for (size_t index = 0; index < contig->num_panels; index++) {
        count += contig->panels[index].num_individuals;
    }
    trees->individual_names = SPOOR_NEW(&trees->arena, const char *, count);
    spoor_node *nodes = trees->nodes;
    for (size_t index = 0; index < contig->num_panels && !trees->arena.failed; index++) {
        const spoor_panel *panel = &contig->panels[index];
        for (uint32_t member = 0; member < panel->num_individuals; member++) {
            for (uint32_t haplotype = panel->first_haplotype[member];
                 haplotype < panel->first_haplotype[member + 1]; haplotype++) {
                nodes[haplotype].individual = (int32_t) trees->num_individuals;
            }
            trees->individual_names[trees->num_individuals++] =
                member < panel->individuals.count
                    ? spoor_arena_copy_text(&trees->arena, panel->individuals.items[member])
                    : NULL;
        }
        nodes += panel->num_haplotypes;
    }
    /* Nodes that were threaded by deme have their populations already. */
    return trees->populations.count > 0 ? SPOOR_OK
                                        : spoor_trees_adopt_panels(trees, contig, NULL, error);
}

int spoor_trees_to_bases(const spoor_variants *variants, spoor_trees *trees, spoor_error *error)
{
    const spoor_column_border *borders = variants->borders;
    trees->length = fmax(variants->length, borders[variants->num_columns].coordinate);
    for (size_t index = 0; index < trees->num_edges; index++) {
        spoor_edge *edge = &trees->edges[index];
        edge->left = borders[(size_t) edge->left].coordinate;
        edge->right = borders[(size_t) edge->right].coordinate;
    }
    for (size_t index = 0; index < trees->num_migrations; index++) {
        spoor_tree_migration *migration = &trees->migrations[index];
        migration->left = borders[(size_t) migration->left].coordinate;
        migration->right = borders[(size_t) migration->right].coordinate;
    }
    restate_sites(variants, trees);
    trees->inferred = true;
    trees->map.rate = variants->contig->map.rate;
    trees->failed |= !spoor_map_add_part(&trees->map, &variants->contig->map, borders[0].coordinate,
                                         borders[variants->num_columns].coordinate);
    if (name_samples(variants->contig, trees, error) || spoor_trees_finish(trees, error)) {
        return error->status;
    }
    return add_substitutions(variants, trees, error);
}
