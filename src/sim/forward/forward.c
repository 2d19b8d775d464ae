#include "sim/forward/forward.h"

#include <stdlib.h>

#include "base/numeric.h"
#include "model/tree_genotypes.h"
#include "sim/forward/past.h"
#include "sim/forward/run.h"
#include "sim/recapitate.h"

static const spoor_column mutation_columns[] = {
    {"pos", SPOOR_INTEGER},        {"s", .digits = 6},
    {"trait_effect", .digits = 6}, {"generations_ago", .digits = 12},
    {"carriers", SPOOR_INTEGER},   {0}};
static const spoor_column trait_columns[] = {
    {"generations_ago", .digits = 12}, {"optimum"}, {"mean"}, {"variance"}, {0}};

enum {
    POSITION,
    COEFFICIENT,
    TRAIT_EFFECT,
    AGE,
    CARRIERS
};

static void copy_genealogy(const spoor_forward_run *run, spoor_trees *trees)
{
    const spoor_scenario *scenario = run->breeder.scenario;
    const spoor_pedigree *pedigree = &run->population.pedigree;
    const spoor_forward_tables *tables = &pedigree->tables;
    trees->length = (double) scenario->end;
    trees->contig_name = spoor_arena_copy_text(&trees->arena, scenario->name);
    for (size_t deme = 0; deme < scenario->demography->num_demes; deme++) {
        trees->failed |=
            spoor_names_add(&trees->populations, scenario->demography->demes[deme].name) < 0;
    }
    for (size_t index = 0; index < tables->nodes.count && !trees->failed; index++) {
        const spoor_forward_node node = tables->nodes.items[index];
        const double time = spoor_forward_age(run, node.generation);
        if (index < pedigree->num_samples) {
            spoor_trees_add_sample(trees, time, node.deme, (int32_t) (index / scenario->ploidy));
        } else {
            spoor_trees_add_node(trees, time);
        }
        if (!trees->failed) {
            trees->nodes[index].population = node.deme;
        }
    }
    const double origin = (double) scenario->start;
    for (const spoor_forward_edge *edge = tables->edges.items;
         edge < tables->edges.items + tables->edges.count; edge++) {
        const double left = edge->left == 0 && scenario->start == 1 ? 0 : origin + edge->left;
        spoor_trees_add_edge(trees,
                             (spoor_edge){left, origin + edge->right, edge->parent, edge->child});
    }
}

/* By position; on one base, the sweep and then the oldest. */
static int compare_origins(const void *first, const void *second)
{
    const spoor_origin *a = first;
    const spoor_origin *b = second;
    const int64_t leads[] = {(int64_t) a->position - b->position, b->is_sweep - a->is_sweep,
                             (int64_t) a->generation - b->generation, a->owner - b->owner};
    size_t key = 0;
    while (key + 1 < SPOOR_COUNT(leads) && leads[key] == 0) {
        key++;
    }
    return SPOOR_COMPARE(leads[key], 0);
}

/* A site has two alleles, so of the mutations on one base only the first is shown. */
static bool place_selected(const spoor_forward_run *run, spoor_forward_result *result)
{
    const spoor_forward_tables *tables = &run->population.pedigree.tables;
    const char *alleles = run->breeder.scenario->alleles;
    spoor_origin *origins = tables->origins.items;
    if (tables->origins.count > 0) {
        qsort(origins, tables->origins.count, sizeof(*origins), compare_origins);
    }
    for (const spoor_origin *origin = origins; origin < origins + tables->origins.count; origin++) {
        if ((origin > origins && origin->position == origin[-1].position) ||
            (origin->is_sweep && run->breeder.scenario->selection.hidden)) {
            continue;
        }
        spoor_cell *row = spoor_table_add_rows(result->mutations, 1);
        if (row == NULL) {
            return false;
        }

        row[POSITION].integer = run->breeder.scenario->start + origin->position;
        row[COEFFICIENT].real = origin->s;
        row[TRAIT_EFFECT].real = origin->trait;
        row[AGE].real = spoor_forward_age(run, origin->generation);
        const int32_t site =
            spoor_trees_add_site(&result->trees, (double) row[POSITION].integer, alleles[0]);
        spoor_trees_add_mutation(&result->trees,
                                 (spoor_mutation){row[AGE].real, site, origin->owner, alleles[1]});
    }
    return true;
}

static bool is_selected(const spoor_table *mutations, int64_t position, size_t *next)
{
    while (*next < mutations->num_rows &&
           spoor_table_row(mutations, *next)[POSITION].integer < position) {
        ++*next;
    }
    return *next < mutations->num_rows &&
           spoor_table_row(mutations, *next)[POSITION].integer == position;
}

/* Within the elements, take out the share of neutral mutations that selected ones stand for. Each
 * site has one mutation. */
static void thin_sites(const spoor_forward_run *run, spoor_forward_result *result)
{
    const spoor_forward_model *model = run->breeder.model;
    const spoor_scenario *scenario = run->breeder.scenario;
    const double selected_rate = model->replaces_neutral ? model->effects.rate : 0;
    spoor_trees *trees = &result->trees;
    size_t num_kept = 0;
    for (size_t site = 0, next = 0; site < trees->num_sites; site++) {
        const int64_t position = (int64_t) trees->sites[site].position;
        const bool replaced =
            selected_rate > 0 && !is_selected(result->mutations, position, &next) &&
            spoor_mask_contains(&run->breeder.elements, position - scenario->start) &&
            spoor_random_uniform(run->breeder.random) * scenario->mutation_rate < selected_rate;
        trees->sites[num_kept] = trees->sites[site];
        trees->mutations[num_kept] = trees->mutations[site];
        trees->mutations[num_kept].site = (int32_t) num_kept;
        num_kept += !replaced;
    }
    trees->num_sites = trees->num_mutations = num_kept;
}

static int complete_genealogy(const spoor_forward_run *run, spoor_forward_result *result,
                              spoor_error *error)
{
    const spoor_breeder *breeder = &run->breeder;
    spoor_trees *trees = &result->trees;
    copy_genealogy(run, trees);
    if (!place_selected(run, result)) {
        return spoor_no_memory(error);
    }
    spoor_forward_past past;
    const bool failed = spoor_forward_past_init(&past, breeder->model, breeder->scenario, error) ||
                        spoor_trees_finish(trees, error) ||
                        spoor_recapitate(&past.scenario, breeder->random, trees, error) ||
                        spoor_mutate(&past.scenario, breeder->random, trees, error);
    spoor_forward_past_free(&past);
    return failed ? error->status : SPOOR_OK;
}

static uint32_t carriers_at(const spoor_contig *contig, int64_t position)
{
    const size_t site = spoor_lower_bound(contig->position, contig->num_sites, position);
    uint32_t carriers = 0;
    for (size_t panel = 0; panel < contig->num_panels; panel++) {
        carriers += site < contig->num_sites && contig->position[site] == position
                        ? contig->panels[panel].counts[site].derived
                        : 0;
    }
    return carriers;
}

static int make_contig(const spoor_scenario *scenario, spoor_forward_result *result,
                       spoor_contig *contig, spoor_error *error)
{
    if (spoor_scenario_start_contig(scenario, scenario->holds | SPOOR_HAPLOTYPES, contig, error) ||
        spoor_trees_adopt_panels(&result->trees, contig, NULL, error) ||
        spoor_trees_fill_contig(&result->trees, contig, error) ||
        spoor_contig_finish(contig, error)) {
        return error->status;
    }
    contig->trees = scenario->keeps_trees ? &result->trees : NULL;
    return SPOOR_OK;
}

static void describe_sweep(const spoor_forward_run *run, const spoor_contig *contig,
                           spoor_outcome *outcome)
{
    const spoor_scenario *scenario = run->breeder.scenario;
    spoor_trajectory *trajectory = run->trajectory;
    for (size_t row = 0; row < trajectory->count; row++) {
        trajectory->time[row] = spoor_forward_age(run, trajectory->time[row]);
    }
    spoor_trajectory_reverse(trajectory);
    const uint32_t deme = scenario->selection.deme;
    outcome->trajectory = trajectory;
    outcome->position = scenario->start + run->breeder.sweep_base;
    outcome->origin_time = spoor_forward_age(run, run->origin);
    outcome->onset_time = spoor_forward_age(run, run->onset);
    outcome->fixation_time = spoor_forward_age(run, run->fixation);
    outcome->final_frequency =
        spoor_trajectory_at(trajectory, spoor_deme_end(&scenario->demography->demes[deme]))[deme];
    outcome->carriers = run->population.sampled_carriers;
    outcome->origins = outcome->carriers > 0 && scenario->selection.initial_frequency == 0;
    if (!scenario->selection.hidden && outcome->carriers > 0 &&
        outcome->carriers < run->population.pedigree.num_samples) {
        outcome->site =
            (int64_t) spoor_lower_bound(contig->position, contig->num_sites, outcome->position);
    }
}

static bool fill_tables(const spoor_forward_run *run, const spoor_contig *contig,
                        spoor_forward_result *result)
{
    for (size_t index = 0; index < result->mutations->num_rows; index++) {
        spoor_cell *row = spoor_table_row(result->mutations, index);
        row[CARRIERS].integer = carriers_at(contig, row[POSITION].integer);
    }
    for (size_t index = 0; index < run->trait.count; index++) {
        const spoor_trait_record *record = &run->trait.items[index];
        spoor_cell *row = spoor_table_add_rows(result->trait, 1);
        if (row == NULL) {
            return false;
        }
        row[0].real = spoor_forward_age(run, record->generation);
        row[1].real = record->optimum;
        row[2].real = record->mean;
        row[3].real = record->variance;
    }
    return true;
}

static int finish(spoor_forward_run *run, spoor_forward_result *result, spoor_contig *contig,
                  spoor_outcome *outcome, spoor_error *error)
{
    const spoor_scenario *scenario = run->breeder.scenario;
    spoor_population_free(&run->checkpoint);
    spoor_gene_pool_free(&run->population.pool);
    spoor_pedigree_simplify(&run->population.pedigree, true);
    result->mutations = spoor_table_create(mutation_columns);
    result->trait = spoor_table_create(trait_columns);
    if (run->population.pedigree.failed || result->mutations == NULL || result->trait == NULL) {
        return spoor_no_memory(error);
    }

    int status = complete_genealogy(run, result, error);
    if (status == SPOOR_OK) {
        thin_sites(run, result);
        status = make_contig(scenario, result, contig, error);
    }
    if (status != SPOOR_OK || !fill_tables(run, contig, result)) {
        return status != SPOOR_OK ? status : spoor_no_memory(error);
    }
    outcome->trees = contig->trees;
    if (scenario->selection.kind == SPOOR_SIM_SWEEP) {
        describe_sweep(run, contig, outcome);
    }

    return SPOOR_OK;
}

int spoor_forward_simulate(const spoor_forward_model *model, const spoor_scenario *scenario,
                           spoor_random *random, spoor_forward_result *result,
                           spoor_contig *contig_out, spoor_outcome *outcome_out, spoor_error *error)
{
    spoor_forward_result_free(result);
    result->trajectory.num_demes = scenario->demography->num_demes;
    spoor_forward_run run = {.trajectory = &result->trajectory};
    spoor_outcome outcome = spoor_neutral_outcome();
    *contig_out = (spoor_contig){0};
    const bool failed = spoor_forward_check(model, scenario, error) ||
                        spoor_breeder_init(&run.breeder, model, scenario, random, error) ||
                        spoor_forward_run_to_present(&run, error) ||
                        finish(&run, result, contig_out, &outcome, error);
    spoor_forward_run_free(&run);
    if (failed) {
        spoor_contig_free(contig_out);
    }
    if (outcome_out != NULL) {
        *outcome_out = outcome;
    }
    return failed ? error->status : SPOOR_OK;
}

void spoor_forward_result_free(spoor_forward_result *result)
{
    spoor_trees_free(&result->trees);
    spoor_trajectory_free(&result->trajectory);
    spoor_table_free(result->mutations);
    spoor_table_free(result->trait);
    *result = (spoor_forward_result){0};
}
