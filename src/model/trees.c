#include "model/trees.h"

#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"

#define HAS_ROOM(trees, rows, count, capacity) \
    ((trees)->count < SPOOR_MOST_TREE_ROWS &&  \
     SPOOR_RESERVE((trees)->rows, (trees)->capacity, (trees)->count + 1))

int32_t spoor_trees_add_node(spoor_trees *trees, double time)
{
    if (!HAS_ROOM(trees, nodes, num_nodes, node_capacity)) {
        trees->failed = true;
        return 0;
    }
    trees->nodes[trees->num_nodes] = (spoor_node){time, SPOOR_NONE, SPOOR_NONE};
    return (int32_t) trees->num_nodes++;
}

int32_t spoor_trees_add_sample(spoor_trees *trees, double time, int32_t population,
                               int32_t individual)
{
    const int32_t node = spoor_trees_add_node(trees, time);
    if (trees->failed || !HAS_ROOM(trees, samples, num_samples, sample_capacity)) {
        trees->failed = true;
        return 0;
    }
    trees->nodes[node] = (spoor_node){time, population, individual};
    trees->samples[trees->num_samples++] = node;
    if (individual >= 0 && (size_t) individual >= trees->num_individuals) {
        trees->num_individuals = (size_t) individual + 1;
    }
    return node;
}

int32_t spoor_trees_add_site(spoor_trees *trees, double position, char ancestral)
{
    if (!HAS_ROOM(trees, sites, num_sites, site_capacity)) {
        trees->failed = true;
        return 0;
    }
    trees->sites[trees->num_sites] = (spoor_tree_site){position, ancestral};
    return (int32_t) trees->num_sites++;
}

void spoor_trees_add_edge(spoor_trees *trees, spoor_edge edge)
{
    if (HAS_ROOM(trees, edges, num_edges, edge_capacity)) {
        trees->edges[trees->num_edges++] = edge;
    } else {
        trees->failed = true;
    }
}

void spoor_trees_add_mutation(spoor_trees *trees, spoor_mutation mutation)
{
    if (HAS_ROOM(trees, mutations, num_mutations, mutation_capacity)) {
        trees->mutations[trees->num_mutations++] = mutation;
    } else {
        trees->failed = true;
    }
}

void spoor_trees_add_migration(spoor_trees *trees, spoor_tree_migration migration)
{
    if (HAS_ROOM(trees, migrations, num_migrations, migration_capacity)) {
        trees->migrations[trees->num_migrations++] = migration;
    } else {
        trees->failed = true;
    }
}

static bool list_samples(spoor_trees *trees, const spoor_contig *contig, const int32_t *nodes,
                         bool renamed)
{
    for (size_t node = 0; renamed && node < trees->num_nodes; node++) {
        trees->nodes[node].population = SPOOR_NONE;
    }
    size_t count = 0;
    for (size_t index = 0; index < contig->num_panels; index++) {
        const spoor_panel *panel = &contig->panels[index];
        const int64_t population =
            panel->name == NULL ? SPOOR_NONE : spoor_names_add(&trees->populations, panel->name);
        if ((panel->name != NULL && population < 0) ||
            !SPOOR_RESERVE(trees->samples, trees->sample_capacity, count + panel->num_haplotypes)) {
            return false;
        }
        for (const size_t end = count + panel->num_haplotypes; count < end; count++) {
            trees->samples[count] = nodes == NULL ? trees->samples[count] : nodes[count];
            if (renamed) {
                trees->nodes[trees->samples[count]].population = (int32_t) population;
            }
        }
    }
    trees->num_samples = count;
    return true;
}

static bool renumber(spoor_trees *trees, const spoor_names *old_names, int32_t *population)
{
    *population = (int32_t) spoor_names_add(&trees->populations, old_names->items[*population]);
    return *population >= 0;
}

int spoor_trees_adopt_panels(spoor_trees *trees, const spoor_contig *contig, const int32_t *nodes,
                             spoor_error *error)
{
    const bool renamed = contig->num_panels > 1 || contig->panels[0].name != NULL;
    spoor_names old_names = {0};
    if (renamed) {
        old_names = trees->populations;
        trees->populations = (spoor_names){0};
    }
    bool adopted = list_samples(trees, contig, nodes, renamed);
    for (size_t row = 0; adopted && renamed && row < trees->num_migrations; row++) {
        adopted = renumber(trees, &old_names, &trees->migrations[row].source) &&
                  renumber(trees, &old_names, &trees->migrations[row].dest);
    }
    spoor_names_free(&old_names);
    return adopted ? SPOOR_OK : spoor_no_memory(error);
}

const int32_t *spoor_trees_panel_samples(const spoor_trees *trees, const spoor_panel *panel)
{
    const int64_t population =
        panel->name == NULL ? SPOOR_NONE : spoor_names_find(&trees->populations, panel->name);
    for (size_t first = 0; first + panel->num_haplotypes <= trees->num_samples; first++) {
        if (population < 0 || trees->nodes[trees->samples[first]].population == population) {
            return trees->samples + first;
        }
    }
    return NULL;
}

const spoor_trees *spoor_trees_of_individuals(const spoor_contig *contig, const bool *keep,
                                              bool one_haplotype, spoor_arena *arena)
{
    const spoor_panel *panel = contig->panels;
    spoor_trees *first = NULL;
    spoor_trees **next = &first;
    for (const spoor_trees *draw = contig->trees; draw != NULL; draw = draw->next_draw) {
        const int32_t *tips = spoor_trees_panel_samples(draw, panel);
        spoor_trees *copy = *next = SPOOR_NEW(arena, spoor_trees, 1);
        int32_t *samples = SPOOR_NEW(arena, int32_t, panel->num_haplotypes);
        if (arena->failed) {
            return NULL;
        }
        *copy = *draw;
        copy->samples = samples;
        copy->num_samples = 0;
        for (uint32_t individual = 0; individual < panel->num_individuals; individual++) {
            const uint32_t start = panel->first_haplotype[individual];
            const uint32_t end = one_haplotype ? start + 1 : panel->first_haplotype[individual + 1];
            for (uint32_t slot = start; keep[individual] && slot < end; slot++) {
                samples[copy->num_samples++] = tips[slot];
            }
        }
        next = &copy->next_draw;
    }
    return first;
}

bool spoor_trees_are_draws(const spoor_trees *first, const spoor_trees *second)
{
    const char *first_name = first->contig_name == NULL ? "" : first->contig_name;
    const char *second_name = second->contig_name == NULL ? "" : second->contig_name;
    bool alike = first->num_samples == second->num_samples &&
                 first->num_sites == second->num_sites && strcmp(first_name, second_name) == 0;
    for (size_t site = 0; alike && site < first->num_sites; site++) {
        alike = first->sites[site].position == second->sites[site].position;
    }
    return alike;
}

static void free_rows(spoor_trees *trees)
{
    free(trees->nodes);
    free(trees->samples);
    free(trees->edges);
    free(trees->sites);
    free(trees->mutations);
    free(trees->migrations);
    free(trees->insertion);
    free(trees->removal);
}

static void free_names(spoor_trees *trees)
{
    spoor_names_free(&trees->populations);
    spoor_arena_free(&trees->arena);
}

void spoor_trees_clear(spoor_trees *trees)
{
    while (trees->next_draw != NULL) {
        spoor_trees *draw = trees->next_draw;
        trees->next_draw = draw->next_draw;
        free_rows(draw);
        free_names(draw);
        spoor_map_free(&draw->map);
        free(draw);
    }
    free_names(trees);
    trees->populations = (spoor_names){0};
    trees->contig_name = NULL;
    trees->individual_names = NULL;
    trees->num_nodes = trees->num_samples = trees->num_edges = 0;
    trees->num_sites = trees->num_mutations = trees->num_migrations = trees->num_individuals = 0;
    trees->assumed_rate = 0;
    trees->undated = trees->inferred = trees->unvouched = trees->failed = false;
    spoor_map_free(&trees->map);
}

void spoor_trees_free(spoor_trees *trees)
{
    spoor_trees_clear(trees);
    free_rows(trees);
    *trees = (spoor_trees){0};
}

size_t spoor_tree_sites_seek(const spoor_tree_site *sites, size_t count, int64_t position)
{
    return SPOOR_BISECT(at, 0, count, spoor_trees_position(sites[at].position) < position);
}

double spoor_trees_coordinate(const spoor_trees *trees, int64_t position)
{
    const size_t site = spoor_tree_sites_seek(trees->sites, trees->num_sites, position);
    return site < trees->num_sites && spoor_trees_position(trees->sites[site].position) == position
               ? trees->sites[site].position
               : (double) position;
}
