#include "pipeline/strength/supply.h"

#include <stdlib.h>

#include "arg/sizes.h"
#include "base/numeric.h"
#include "base/order.h"
#include "base/parallel.h"
#include "model/demography.h"

enum {
    /* SNPs that lie within so many varying sites share the trees that are inferred for them, from
     * as many again on either side. */
    BATCH_SPAN = 1024,
    /* Or within this share of the reach, if one is set. */
    BATCH_SHARE = 4,
    /* Bounds the memory of a batch: SNPs times draws times tips. */
    BATCH_TIPS = 1 << 23,
};

/* Of the rarer allele's tips. */
#define MISFIT_ALLOWED 0.1

typedef struct {
    const spoor_tree_supply *supply;
    const size_t *sites;
    size_t count;
    size_t *starts; /* Of each batch, and `count` last. */
} delivery;

typedef struct {
    const spoor_tree_supply *supply;
    const size_t *sites;
    size_t first, count;
    spoor_keyed_row *queries, *spare; /* Rows are SNPs times offsets. */
    double *coordinates;
} batch;

static int read_draw(void *context, size_t draw, const spoor_trees *trees, spoor_error *error)
{
    (void) draw;
    const batch *self = context;
    const spoor_tree_supply *supply = self->supply;
    const spoor_contig *contig = supply->contig;
    const size_t width = SPOOR_MAX(supply->num_offsets, 1);
    /* Trees beyond the outermost SNPs may be empty. */
    const double left = trees->num_sites > 0 ? trees->sites[0].position : 0;
    const double right = trees->num_sites > 0 ? trees->sites[trees->num_sites - 1].position : 0;
    for (size_t query = 0; query < self->count * width; query++) {
        const int64_t offset = supply->offsets == NULL ? 0 : supply->offsets[query % width];
        const double at =
            spoor_trees_coordinate(trees, contig->position[self->sites[query / width]]) +
            (double) offset;
        self->coordinates[query] = SPOOR_CLAMP(at, left, right);
        self->queries[query] =
            (spoor_keyed_row){spoor_real_key(self->coordinates[query]), (int32_t) query};
    }
    spoor_order_rows(self->queries, self->spare, self->count * width);
    const int32_t *tips = spoor_trees_panel_samples(trees, contig->panels);
    spoor_local_tree tree = {0};
    spoor_tree_walk walk;
    int status = spoor_tree_walk_start(&walk, trees, error);
    for (size_t place = 0; status == SPOOR_OK && place < self->count * width; place++) {
        const size_t query = (size_t) self->queries[place].row;
        if (place == 0 || self->coordinates[query] >= walk.right) {
            spoor_tree_walk_seek(&walk, self->coordinates[query]);
            status =
                spoor_local_tree_take(&tree, &walk, tips, contig->panels->num_haplotypes, error);
        }
        status = status ? status
                        : supply->take(supply->context, self->first + query / width, query % width,
                                       &tree, error);
    }
    spoor_tree_walk_free(&walk);
    spoor_local_tree_free(&tree);
    return status;
}

/* The site that lies `count` varying ones away, in the direction of `step`, or the outermost. */
static size_t pass_varying(const spoor_contig *contig, size_t site, int step, size_t count)
{
    while (count > 0 && (step < 0 ? site > 0 : site + 1 < contig->num_sites)) {
        site += (size_t) step;
        count -= spoor_segregates(contig->panels[0].counts[site]);
    }
    return site;
}

static int infer_batch(batch *self, spoor_error *error)
{
    const spoor_tree_supply *supply = self->supply;
    const spoor_contig *contig = supply->contig;
    const size_t leftmost = self->sites[0];
    const size_t rightmost = self->sites[self->count - 1];
    int64_t start = SPOOR_MAX(contig->position[leftmost] - supply->reach, contig->start);
    int64_t end = SPOOR_MIN(contig->position[rightmost] + supply->reach, contig->end);
    if (supply->reach == 0) {
        const size_t first = pass_varying(contig, leftmost, -1, BATCH_SPAN);
        const size_t last = pass_varying(contig, rightmost, 1, BATCH_SPAN);
        start = first == 0 ? contig->start : contig->position[first];
        end = last + 1 == contig->num_sites ? contig->end : contig->position[last];
    }
    const size_t first = spoor_lower_bound(contig->position, contig->num_sites, start);
    const size_t past = spoor_lower_bound(contig->position, contig->num_sites, end + 1);
    spoor_panel panel;
    spoor_contig near = *contig;
    near.num_panels = 1;
    near = spoor_contig_slice(&near, first, past - first, &panel);
    near.start = start;
    near.end = end;
    spoor_arg_request request = supply->request;
    request.focal_position = self->count == 1 ? contig->position[leftmost] : 0;
    spoor_arg_model model;
    int status = spoor_arg_prepare(&model, &near, &request, error);
    status = status ? status : spoor_arg_each(&model, supply->num_draws, read_draw, self, error);
    spoor_arg_model_free(&model);
    return status;
}

static int finish_site(void *context, size_t index, int worker, spoor_error *error)
{
    (void) worker;
    const batch *self = context;
    return self->supply->finish(self->supply->context, self->first + index, error);
}

static int run_batch(void *context, size_t index, int worker, spoor_error *error)
{
    (void) worker;
    const delivery *all = context;
    const spoor_tree_supply *supply = all->supply;
    const size_t first = all->starts[index];
    const size_t count = all->starts[index + 1] - first;
    const size_t num_queries = count * SPOOR_MAX(supply->num_offsets, 1);
    spoor_arena arena = {0};
    batch self = {supply,
                  all->sites + first,
                  first,
                  count,
                  SPOOR_NEW(&arena, spoor_keyed_row, num_queries),
                  SPOOR_NEW(&arena, spoor_keyed_row, num_queries),
                  SPOOR_NEW(&arena, double, num_queries)};
    int status = arena.failed                    ? spoor_no_memory(error)
                 : supply->contig->trees == NULL ? infer_batch(&self, error)
                                                 : SPOOR_OK;
    for (const spoor_trees *draw = supply->contig->trees; status == SPOOR_OK && draw != NULL;
         draw = draw->next_draw) {
        status = read_draw(&self, 0, draw, error);
    }
    if (status == SPOOR_OK && supply->finish != NULL) {
        status = spoor_parallel_outer(count, finish_site, NULL, &self, error);
    }
    spoor_arena_free(&arena);
    return status;
}

static int tell_progress(void *context, size_t index, int worker, spoor_error *error)
{
    (void) worker;
    (void) error;
    const delivery *all = context;
    spoor_log_progress(all->supply->log, "SNPs", all->starts[index + 1], all->count);
    return SPOOR_OK;
}

static size_t lay_batches(const delivery *all)
{
    const spoor_tree_supply *supply = all->supply;
    const spoor_contig *contig = supply->contig;
    size_t num_draws = contig->trees == NULL ? SPOOR_MAX(supply->num_draws, 1) : 0;
    for (const spoor_trees *draw = contig->trees; draw != NULL; draw = draw->next_draw) {
        num_draws++;
    }
    const size_t most = BATCH_TIPS / num_draws / contig->panels[0].num_haplotypes;
    size_t num_batches = 0;
    for (size_t index = 0; index < all->count;) {
        const size_t site = all->sites[index];
        const int64_t limit = contig->trees != NULL ? INT64_MAX
                              : supply->reach > 0
                                  ? contig->position[site] + supply->reach / BATCH_SHARE
                                  : contig->position[pass_varying(contig, site, 1, BATCH_SPAN)];
        const size_t first = all->starts[num_batches++] = index++;
        while (index < all->count && index - first < most &&
               contig->position[all->sites[index]] <= limit) {
            index++;
        }
    }
    all->starts[num_batches] = all->count;
    return num_batches;
}

int spoor_supply_admit(const spoor_contig *contig, spoor_error *error)
{
    return contig->trees == NULL ? spoor_arg_admit(contig, error)
           : contig->trees->undated
               ? spoor_fail(error, SPOOR_ERR_UNSUITED,
                            "the genealogy's times are not in generations; date it first")
               : SPOOR_OK;
}

int spoor_supply_trees(const spoor_tree_supply *supply, const size_t *sites, size_t count,
                       spoor_error *error)
{
    delivery all = {supply, sites, count, calloc(count + 1, sizeof(size_t))};
    int status =
        all.starts == NULL ? spoor_no_memory(error) : spoor_supply_admit(supply->contig, error);
    if (status == SPOOR_OK) {
        status = spoor_parallel_outer(lay_batches(&all), run_batch,
                                      supply->log != NULL ? tell_progress : NULL, &all, error);
    }
    free(all.starts);
    return status;
}

int spoor_add_site_tree(spoor_allele_evidence *evidence, const spoor_contig *contig, size_t site,
                        const spoor_local_tree *tree, spoor_error *error)
{
    if (spoor_allele_evidence_add(evidence, tree, spoor_derived_row(contig->panels, site),
                                  spoor_missing_row(contig->panels, site), error)) {
        return error->status;
    }
    /* Ancient tips say nothing of today's frequency. */
    const uint32_t carriers = (uint32_t) spoor_modern_carriers(evidence->trees);
    evidence->count =
        (spoor_count){carriers + (uint32_t) spoor_modern_others(evidence->trees), carriers};
    return SPOOR_OK;
}

bool spoor_carriers_form_clade(const spoor_allele_evidence *evidence)
{
    size_t fitting = 0;
    for (size_t index = 0; index < evidence->num_trees; index++) {
        const spoor_allele_tree *tree = &evidence->trees[index];
        const size_t rarer = SPOOR_MIN(tree->derived.num_times, tree->ancestral.num_times + 1);
        fitting += tree->misfits <= MISFIT_ALLOWED * (double) rarer;
    }
    return 2 * fitting > evidence->num_trees;
}

static int estimate_history(const spoor_contig *contig, spoor_arg_request request,
                            spoor_demography *history_out, spoor_error *error)
{
    /* With a genealogy in hand only the grid of times is needed, which a history keeps cheap. */
    spoor_demography any = {0};
    spoor_arg_model model = {0};
    int status = spoor_supply_admit(contig, error);
    if (status == SPOOR_OK && contig->trees != NULL) {
        status = spoor_demography_constant(1, &any, error);
        request.history = &any;
    }
    status = status ? status : spoor_arg_prepare(&model, contig, &request, error);
    spoor_weighted_levels fit = {model.levels, 1};
    if (status == SPOOR_OK && contig->trees != NULL) {
        fit.levels = spoor_levels_for(&model.variants, NAN);
        spoor_coalescences sums = {0};
        status = spoor_coalescences_add(&sums, &fit.levels, contig->trees, error);
        spoor_levels_fit(&fit.levels, &sums);
    }
    status = status ? status : spoor_levels_history(&fit, 1, history_out, error);
    spoor_arg_model_free(&model);
    spoor_demography_free(&any);
    return status;
}

int spoor_settle_history(const spoor_contig *contig, spoor_arg_request *request,
                         spoor_demography *own, spoor_error *error)
{
    const spoor_biology_settings *biology = &request->settings->biology;
    request->history = request->history != NULL ? request->history : biology->demes.content;
    if (request->history != NULL) {
        return SPOOR_OK;
    }
    const int status = isnan(biology->ne) ? estimate_history(contig, *request, own, error)
                                          : spoor_demography_constant(biology->ne, own, error);
    request->history = own;
    return status;
}

void spoor_note_assumptions(const spoor_tree_supply *supply, bool own_history, spoor_table *table)
{
    const spoor_biology_settings *biology = &supply->request.settings->biology;
    if (own_history && isnan(biology->ne)) {
        spoor_table_note(table,
                         "population sizes were estimated from the input. A sweep that fills "
                         "much of it passes for a bottleneck: give --demes or --ne");
    }
    if (supply->contig->trees == NULL && isnan(biology->mutation_rate)) {
        spoor_table_note(table, "times, and so s, assume a --mutation-rate of %g",
                         SPOOR_USUAL_RATE);
    }
}

double *spoor_sizes_by_generation(const spoor_demography *history, const char *population,
                                  size_t count, spoor_arena *arena)
{
    const uint32_t sampled = spoor_demography_sampled(history, population);
    double *sizes = SPOOR_NEW(arena, double, count);
    for (size_t generation = 0; sizes != NULL && generation < count; generation++) {
        const double time = (double) generation + 0.5;
        const spoor_deme *deme = &history->demes[spoor_demography_forebear(history, sampled, time)];
        sizes[generation] = 2 * fmax(spoor_epoch_size(spoor_deme_epoch(deme, time), time), 1);
    }
    return sizes;
}
