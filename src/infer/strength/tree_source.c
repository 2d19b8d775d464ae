#include "infer/strength/tree_source.h"

#include <stdlib.h>

#include "arg/clock.h"
#include "arg/nearby.h"
#include "arg/sizes.h"
#include "base/numeric.h"
#include "base/order.h"
#include "base/parallel.h"
#include "base/rounding.h"
#include "model/serialise.h"

enum {
    /* Chosen SNPs that lie within so many others share the trees that are inferred for them. */
    BATCH_SPAN = 1024,
    /* Or within this share of the reach, if one is set. */
    BATCH_SHARE = 4,
    /* Bounds the memory of a batch: SNPs times draws times tips. */
    BATCH_TIPS = 1 << 23,
    /* In a portion. With so many for each thread, few threads wait at its end. */
    BATCHES_PER_THREAD = 16,
    /* A portion that is kept as a step is sized for so many, whatever the machine. */
    THREADS_PER_STEP = 2,
    /* Inference costs in proportion to this, and each SNP's calibration repeats it 200 times. */
    SNPS_EITHER_SIDE = 400,
};

/* The share of the rarer allele's tips that may lie off its branch. Genotype errors
 * misplace a few tips, and a second origin or wrong polarity many. */
#define MISFIT_ALLOWED 0.1

typedef struct {
    const spoor_tree_source *source;
    const size_t *sites;
    spoor_tree_visitor *visit;
    void *context;
    size_t *starts; /* Of each batch, and the number of sites last. */
} batches;

typedef struct {
    const batches *all;
    const size_t *sites;
    size_t first, count;
    spoor_keyed_row *queries, *spare; /* Rows are SNPs times offsets. */
    double *coordinates;
} batch;

static int read_draw(void *context, size_t draw, const spoor_trees *trees, spoor_error *error)
{
    (void) draw;
    const batch *self = context;
    const spoor_tree_source *source = self->all->source;
    const spoor_contig *contig = source->contig;
    const size_t width = SPOOR_MAX(source->num_offsets, 1);
    /* Trees beyond the outermost SNPs may be empty. */
    const double left = trees->num_sites > 0 ? trees->sites[0].position : 0;
    const double right = trees->num_sites > 0 ? trees->sites[trees->num_sites - 1].position : 0;
    for (size_t query = 0; query < self->count * width; query++) {
        const int64_t offset = source->offsets == NULL ? 0 : source->offsets[query % width];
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
                        : self->all->visit(self->all->context, self->first + query / width,
                                           query % width, &tree, error);
    }
    spoor_tree_walk_free(&walk);
    spoor_local_tree_free(&tree);
    return status;
}

static int run_batch(void *context, size_t index, int worker, spoor_error *error)
{
    (void) worker;
    const batches *all = context;
    const spoor_tree_source *source = all->source;
    const size_t first = all->starts[index];
    const size_t count = all->starts[index + 1] - first;
    const size_t num_queries = count * SPOOR_MAX(source->num_offsets, 1);
    spoor_arena arena = {0};
    batch self = {all,
                  all->sites + first,
                  first,
                  count,
                  SPOOR_NEW(&arena, spoor_keyed_row, num_queries),
                  SPOOR_NEW(&arena, spoor_keyed_row, num_queries),
                  SPOOR_NEW(&arena, double, num_queries)};
    const int64_t left = source->contig->position[self.sites[0]];
    const int64_t right = source->contig->position[self.sites[count - 1]];
    spoor_panel panel;
    spoor_contig near = *source->contig;
    near.num_panels = 1;
    near = spoor_contig_around(&near, left, right, source->reach, &panel);
    spoor_arg_request request = source->request;
    request.focal_position = count == 1 ? left : 0;
    const int status = arena.failed ? spoor_no_memory(error)
                                    : spoor_arg_visit(&near, &request, read_draw, &self, error);
    spoor_arena_free(&arena);
    return status;
}

static size_t most_in_batch(const spoor_tree_source *source)
{
    const spoor_contig *contig = source->contig;
    size_t num_draws = contig->trees == NULL ? SPOOR_MAX(source->request.num_draws, 1) : 0;
    for (const spoor_trees *draw = contig->trees; draw != NULL; draw = draw->next_draw) {
        num_draws++;
    }
    return BATCH_TIPS / num_draws / contig->panels[0].num_haplotypes;
}

/* Of the batch that starts at the first of some sites. */
static size_t batch_size(const spoor_tree_source *source, const size_t *sites, size_t count)
{
    const spoor_contig *contig = source->contig;
    const int64_t start = contig->position[sites[0]];
    const int64_t span = source->shares_widely ? 2 * source->reach : source->reach / BATCH_SHARE;
    const int64_t limit = contig->trees != NULL ? INT64_MAX
                          : source->reach > 0   ? start + span
                                                : spoor_pass_snps(contig, start, 1, BATCH_SPAN);
    const size_t most = SPOOR_MIN(count, most_in_batch(source));
    size_t size = 1;
    while (size < most && contig->position[sites[size]] <= limit) {
        size++;
    }
    return size;
}

/* Only whole batches are taken, so each SNP has the same trees however the work is divided. */
size_t spoor_tree_source_portion(const spoor_tree_source *source, const size_t *sites, size_t count)
{
    const size_t threads =
        source->steps != NULL ? THREADS_PER_STEP : (size_t) spoor_parallel_width();
    const size_t enough = SPOOR_MIN(count, threads * SPOOR_MAX(most_in_batch(source), 1));
    size_t taken = 0;
    for (size_t left = BATCHES_PER_THREAD * threads; left > 0 && taken < enough; left--) {
        taken += batch_size(source, sites + taken, count - taken);
    }
    return taken;
}

int64_t spoor_usual_reach(const spoor_contig *contig)
{
    double snps = 1;
    for (size_t site = 0; site < contig->num_sites; site++) {
        snps += spoor_segregates(contig->panels[0].counts[site]);
    }
    const double bases = (double) spoor_mask_bases(&contig->callable, contig->start, contig->end);
    return (int64_t) spoor_round_geometrically(SNPS_EITHER_SIDE * bases / snps, SPOOR_REACH_STEP,
                                               1000);
}

int spoor_tree_source_admit(const spoor_contig *contig, spoor_error *error)
{
    return contig->trees == NULL ? spoor_arg_admit(contig, error)
           : contig->trees->undated
               ? spoor_fail(error, SPOOR_ERR_UNSUITED,
                            "the genealogy's times are not in generations; date it first")
               : SPOOR_OK;
}

bool spoor_tree_source_is_true(const spoor_tree_source *source)
{
    const spoor_trees *trees = source->contig->trees;
    return trees != NULL && !trees->inferred && (!trees->unvouched || source->trusts_trees);
}

int spoor_tree_source_infer_again(spoor_tree_source *source, spoor_arena *arena, spoor_error *error)
{
    const spoor_contig *given = source->contig;
    const spoor_trees *trees = given->trees;
    if (trees == NULL || spoor_tree_source_is_true(source) || trees->undated) {
        return SPOOR_OK;
    }
    spoor_contig *contig = SPOOR_NEW(arena, spoor_contig, 1);
    spoor_arg_settings *settings = SPOOR_NEW(arena, spoor_arg_settings, 1);
    double *ages = SPOOR_NEW(arena, double, given->panels->num_haplotypes);
    if (arena->failed) {
        return spoor_no_memory(error);
    }
    const int32_t *tips = spoor_trees_panel_samples(trees, given->panels);
    for (uint32_t haplotype = 0; haplotype < given->panels->num_haplotypes; haplotype++) {
        ages[haplotype] = trees->nodes[tips[haplotype]].time;
    }
    *contig = *given;
    contig->trees = NULL;
    contig->map = source->knows_recombination ? given->map : spoor_map_behind(given);
    contig->has_map |= contig->map.count > 0;
    source->knows_recombination |= contig->map.rate != given->map.rate;
    *settings = *source->request.settings;
    source->inherited_assumption = isnan(settings->biology.mutation_rate) ? trees->assumed_rate : 0;
    source->contig = contig;
    source->request.settings = settings;
    source->request.ages = source->request.ages != NULL ? source->request.ages : ages;
    return spoor_read_clock(given, &settings->biology, error);
}

int spoor_tree_source_visit(const spoor_tree_source *source, const size_t *sites, size_t count,
                            spoor_tree_visitor *visit, void *context, spoor_error *error)
{
    batches all = {source, sites, visit, context, calloc(count + 1, sizeof(size_t))};
    int status = all.starts == NULL ? spoor_no_memory(error)
                                    : spoor_tree_source_admit(source->contig, error);
    size_t num_batches = 0;
    for (size_t first = 0; status == SPOOR_OK && first < count;) {
        first = all.starts[++num_batches] =
            first + batch_size(source, sites + first, count - first);
    }
    status = status ? status : spoor_parallel_outer(num_batches, run_batch, NULL, &all, error);
    free(all.starts);
    return status;
}

typedef struct {
    const spoor_contig *contig;
    const size_t *sites;
    spoor_allele_evidence *evidence;
} gathering;

static int add_tree(void *context, size_t index, size_t offset, const spoor_local_tree *tree,
                    spoor_error *error)
{
    (void) offset;
    const gathering *self = context;
    return spoor_add_site_tree(&self->evidence[index], self->contig, self->sites[index], tree,
                               error);
}

int spoor_tree_source_evidence(const spoor_tree_source *source, const size_t *sites, size_t count,
                               spoor_allele_evidence *evidence_out, spoor_error *error)
{
    return spoor_tree_source_visit(source, sites, count, add_tree,
                                   &(gathering){source->contig, sites, evidence_out}, error);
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

typedef struct {
    const spoor_tree_source *source;
    spoor_demography *history;
} history_estimate;

static void carry_history(void *context, spoor_parcel *parcel)
{
    spoor_demography_carry(((history_estimate *) context)->history, parcel);
}

static int estimate_history(void *context, spoor_error *error)
{
    const history_estimate *self = context;
    const spoor_contig *contig = self->source->contig;
    spoor_arg_request request = self->source->request;
    request.sizes_from = contig->trees;
    spoor_arg_model model = {0};
    int status = spoor_tree_source_admit(contig, error);
    status = status ? status : spoor_arg_prepare(&model, contig, &request, error);
    status = status ? status
                    : spoor_levels_history(&(spoor_weighted_levels){model.levels, 1}, 1,
                                           self->history, error);
    spoor_arg_model_free(&model);
    return status;
}

int spoor_tree_source_settle_history(spoor_tree_source *source, spoor_demography *own,
                                     spoor_error *error)
{
    spoor_arg_request *request = &source->request;
    const spoor_biology_settings *biology = &request->settings->biology;
    request->history = request->history != NULL ? request->history : biology->demes.content;
    if (request->history != NULL) {
        return SPOOR_OK;
    }
    const int status =
        isnan(biology->ne)
            ? spoor_step_share(source->steps, "history", source->number, estimate_history,
                               carry_history, &(history_estimate){source, own}, error)
            : spoor_demography_constant(biology->ne, own, error);
    request->history = own;
    return status;
}

double spoor_tree_source_note_assumptions(const spoor_tree_source *source, bool own_history,
                                          bool goes_by_mutation, spoor_table *table)
{
    const spoor_biology_settings *biology = &source->request.settings->biology;
    if (own_history && isnan(biology->ne)) {
        spoor_table_note(table,
                         "population sizes were estimated from the input. A sweep that fills "
                         "much of it passes for a bottleneck: give --demes or --ne");
    }
    const double assumed = !goes_by_mutation ? 0
                                             : fmax(source->inherited_assumption,
                                                    spoor_assumed_rate(source->contig, biology));
    if (assumed > 0) {
        spoor_table_note(table, "%s", spoor_say_assumed("times, and so s,", assumed).text);
    }
    return assumed;
}
