#include "arg/query.h"

#include <stdlib.h>

#include "arg/convert.h"
#include "arg/migrations.h"
#include "arg/mutations.h"
#include "arg/painting.h"
#include "arg/sizes.h"
#include "arg/tiling.h"
#include "base/numeric.h"
#include "model/totals.h"

typedef struct {
    const spoor_query_plan *plan;
    const spoor_trees *given;
    spoor_variants variants;
    spoor_levels levels;
    spoor_structure structure;
    spoor_trees reference; /* In columns, with the samples first and no sites. */
    uint32_t *order;
    size_t *column_of; /* By position. */
    bool adds_queries;
    spoor_arena arena;
} job;

/* The borders of the trees within the contig, so that each keeps a column or more. */
static int list_cuts(job *self, const spoor_contig *paired, spoor_variants_plan *plan,
                     spoor_error *error)
{
    const spoor_trees *trees = self->given;
    double *cuts = SPOOR_NEW(&self->arena, double, 2 * trees->num_edges + 2);
    if (cuts == NULL) {
        return spoor_no_memory(error);
    }
    const double first = paired->start > 1 ? (double) paired->start : 0;
    const double last = fmin((double) paired->end + 1, trees->length);
    plan->cuts = cuts;
    for (size_t entered = 0, left = 0; left < trees->num_edges;) {
        const double start =
            entered < trees->num_edges ? trees->edges[trees->insertion[entered]].left : INFINITY;
        const double end = trees->edges[trees->removal[left]].right;
        const double cut = SPOOR_CLAMP(SPOOR_MIN(start, end), first, last);
        entered += start < end;
        left += start >= end;
        if (plan->num_cuts == 0 || cut > cuts[plan->num_cuts - 1]) {
            cuts[plan->num_cuts++] = cut;
        }
    }
    return plan->num_cuts < 2
               ? spoor_fail(error, SPOOR_ERR_DATA, "the genealogy has no trees in %s", paired->name)
               : SPOOR_OK;
}

/* -1 if the population is none of the history's demes. */
static int32_t deme_for(const job *self, int32_t population)
{
    const spoor_demography *history = self->plan->request->settings->biology.demes.content;
    return population == SPOOR_NONE ? -1
                                    : (int32_t) spoor_demography_find(
                                          history, self->given->populations.items[population]);
}

static void restate_migrations(job *self, const double *borders, const int32_t *renumbered)
{
    const size_t num_columns = self->variants.num_columns;
    spoor_name_demes(&self->levels, &self->reference);
    for (size_t row = 0; self->levels.structure != NULL && row < self->given->num_migrations;
         row++) {
        const spoor_tree_migration own = self->given->migrations[row];
        const spoor_tree_migration restated = {
            (double) spoor_lower_bound_real(borders, num_columns, own.left),
            (double) spoor_lower_bound_real(borders, num_columns, own.right),
            own.time,
            renumbered[own.node],
            deme_for(self, own.source),
            deme_for(self, own.dest)};
        if (restated.left < restated.right && restated.source >= 0 && restated.dest >= 0) {
            spoor_trees_add_migration(&self->reference, restated);
        }
    }
}

static int restate_reference(job *self, spoor_error *error)
{
    const spoor_trees *given = self->given;
    const size_t num_columns = self->variants.num_columns;
    double *borders = SPOOR_NEW(&self->arena, double, num_columns + 1);
    int32_t *renumbered = SPOOR_NEW(&self->arena, int32_t, given->num_nodes);
    self->column_of = SPOOR_NEW(&self->arena, size_t, self->plan->num_positions);
    if (self->arena.failed) {
        return spoor_no_memory(error);
    }
    for (size_t border = 0; border <= num_columns; border++) {
        borders[border] = self->variants.borders[border].coordinate;
    }
    for (size_t index = 0; index < self->plan->num_positions; index++) {
        self->column_of[index] = spoor_lower_bound_real(
            borders + 1, num_columns - 1, nextafter(self->plan->positions[index], INFINITY));
    }
    spoor_trees *reference = &self->reference;
    for (size_t sample = 0; sample < given->num_samples; sample++) {
        const spoor_node node = given->nodes[given->samples[sample]];
        renumbered[given->samples[sample]] =
            1 + spoor_trees_add_sample(reference, node.time, SPOOR_NONE, SPOOR_NONE);
    }
    for (size_t node = 0; node < given->num_nodes; node++) {
        renumbered[node] = renumbered[node] > 0
                               ? renumbered[node] - 1
                               : spoor_trees_add_node(reference, given->nodes[node].time);
    }
    for (size_t index = 0; index < given->num_edges; index++) {
        const spoor_edge edge = given->edges[index];
        if (edge.right <= borders[0] || edge.left >= borders[num_columns]) {
            continue;
        }
        spoor_trees_add_edge(
            reference,
            (spoor_edge){(double) spoor_lower_bound_real(borders, num_columns, edge.left),
                         (double) spoor_lower_bound_real(borders, num_columns, edge.right),
                         renumbered[edge.parent], renumbered[edge.child]});
    }
    restate_migrations(self, borders, renumbered);
    return reference->failed ? spoor_no_memory(error) : SPOOR_OK;
}

static int lay_structure(job *self, const spoor_demography *history, spoor_error *error)
{
    const int64_t queried = spoor_demography_find(history, self->plan->deme);
    if (queried < 0) {
        return spoor_fail(error, SPOOR_ERR_USAGE, "--deme: the demes file has no deme '%s'",
                          self->plan->deme);
    }
    if (history->num_demes > SPOOR_MOST_THREADED_DEMES) {
        return spoor_fail(error, SPOOR_ERR_UNSUITED, "--deme takes a history of at most %d demes",
                          SPOOR_MOST_THREADED_DEMES);
    }
    const spoor_trees *given = self->given;
    const size_t count = self->variants.panel.num_haplotypes;
    uint8_t *deme_of = SPOOR_NEW(&self->arena, uint8_t, count);
    if (deme_of == NULL) {
        return spoor_no_memory(error);
    }
    for (size_t haplotype = 0; haplotype < count; haplotype++) {
        const int64_t deme =
            haplotype < given->num_samples
                ? deme_for(self, given->nodes[given->samples[haplotype]].population)
                : queried;
        if (deme < 0) {
            return spoor_fail(error, SPOOR_ERR_DATA,
                              "with --deme, the genealogy's populations must be named after demes; "
                              "name them with --pops");
        }
        deme_of[haplotype] = (uint8_t) deme;
    }
    return spoor_structure_lay(&self->structure, history, &self->variants, deme_of, &self->levels,
                               self->plan->request->log, error);
}

/* Sizes that are not given are read from the reference itself. */
static int choose_levels(job *self, spoor_error *error)
{
    const spoor_biology_settings *biology = &self->plan->request->settings->biology;
    self->levels = spoor_levels_for(&self->variants, biology->ne);
    if (self->plan->deme != NULL) {
        return lay_structure(self, biology->demes.content, error);
    }
    if (biology->demes.content != NULL) {
        spoor_levels_follow(&self->levels, biology->demes.content, NULL);
    } else if (isnan(biology->ne)) {
        return spoor_levels_read(&self->levels, self->given, error);
    }
    return SPOOR_OK;
}

static int prepare(job *self, const spoor_contig *paired, spoor_error *error)
{
    const spoor_arg_request *request = self->plan->request;
    const spoor_trees *given = self->given;
    const size_t count = spoor_contig_haplotypes(paired);
    double *ages = SPOOR_NEW(&self->arena, double, count);
    self->order = SPOOR_NEW(&self->arena, uint32_t, count);
    if (self->arena.failed) {
        return spoor_no_memory(error);
    }
    for (size_t haplotype = 0; haplotype < count; haplotype++) {
        self->order[haplotype] = (uint32_t) haplotype;
        ages[haplotype] = haplotype < given->num_samples
                              ? given->nodes[given->samples[haplotype]].time
                          : request->ages != NULL ? request->ages[haplotype - given->num_samples]
                                                  : 0;
    }
    spoor_variants_plan plan = {spoor_biology_mutation_rate(&request->settings->biology),
                                request->settings->errors.polarity, ages};
    if (list_cuts(self, paired, &plan, error) ||
        spoor_variants_gather(&self->variants, paired, &plan, error) ||
        choose_levels(self, error) || restate_reference(self, error)) {
        return error->status;
    }
    return self->plan->own == NULL
               ? SPOOR_OK
               : spoor_list_own_variants(&self->variants, (uint32_t) given->num_samples,
                                         request->log, self->plan->own, error);
}

static int thread_into(const job *self, spoor_chunk chunk, spoor_partial_arg *partial_arg,
                       spoor_trees *part, spoor_error *error)
{
    const spoor_arg_request *request = self->plan->request;
    const spoor_error_rates *errors = &request->settings->errors;
    spoor_threader threader = spoor_threader_for(
        partial_arg, (spoor_thread_model){errors->genotype, errors->phase, true},
        self->plan->num_draws, spoor_random_stream(request->seed, chunk.first_column));
    const spoor_painting painting = {self->plan, self->given, part, self->column_of, chunk};
    if (partial_arg->failed || spoor_paint_queries(&painting, &threader, partial_arg, error)) {
        return partial_arg->failed ? spoor_no_memory(error) : error->status;
    }
    if (!self->adds_queries) {
        return SPOOR_OK;
    }
    threader =
        spoor_threader_for(partial_arg, (spoor_thread_model){errors->genotype, errors->phase}, 1,
                           spoor_random_stream(spoor_mix(request->seed), chunk.first_column));
    spoor_thread_all(&threader, partial_arg);
    spoor_trees_clear(part);
    spoor_node_demes *demes = NULL;
    const bool failed = spoor_partial_arg_export(partial_arg, part, error) ||
                        spoor_migrations_export(partial_arg, part, &demes, error) ||
                        spoor_mutations_place(&self->variants, chunk.first_column, part, error);
    free(demes);
    return failed ? error->status : SPOOR_OK;
}

static int thread_chunk(void *context, spoor_chunk chunk, spoor_trees *part, spoor_error *error)
{
    const job *self = context;
    if (spoor_copy_columns(&self->reference, chunk.first_column,
                           chunk.first_column + chunk.num_columns, -(int64_t) chunk.first_column,
                           part, error) ||
        spoor_trees_finish(part, error) ||
        spoor_mutations_place(&self->variants, chunk.first_column, part, error)) {
        return error->status;
    }
    spoor_partial_arg partial_arg;
    spoor_partial_arg_init(&partial_arg, &self->variants, &self->levels,
                           (spoor_strip_plan){chunk.first_column, chunk.num_columns, self->order,
                                              self->variants.panel.num_haplotypes, part});
    int status = spoor_partial_arg_import(&partial_arg, part, (uint32_t) part->num_samples, error);
    status = status == SPOOR_OK ? thread_into(self, chunk, &partial_arg, part, error) : status;
    spoor_partial_arg_free(&partial_arg);
    return status;
}

/* The reference's samples keep their own populations, if no panel renamed them. */
static int restore_populations(const spoor_trees *given, spoor_trees *trees, spoor_error *error)
{
    for (size_t sample = 0; sample < given->num_samples; sample++) {
        const int32_t population = given->nodes[given->samples[sample]].population;
        if (population != SPOOR_NONE) {
            const int64_t number =
                spoor_names_add(&trees->populations, given->populations.items[population]);
            if (number < 0) {
                return spoor_no_memory(error);
            }
            trees->nodes[sample].population = (int32_t) number;
        }
    }
    trees->length = fmax(trees->length, given->length);
    return SPOOR_OK;
}

int spoor_thread_queries(const spoor_contig *paired, const spoor_query_plan *plan,
                         spoor_trees *trees_out, spoor_error *error)
{
    if (paired->trees->undated) {
        return spoor_fail(error, SPOOR_ERR_UNSUITED,
                          "the genealogy is not dated; date it first, as with tsdate");
    }
    job self = {.plan = plan, .given = paired->trees, .adds_queries = trees_out != NULL};
    const bool failed = spoor_arg_admit(paired, error) || prepare(&self, paired, error) ||
                        spoor_tile_contig(&self.variants, thread_chunk, &self, plan->request->log,
                                          trees_out, error) ||
                        (trees_out != NULL && restore_populations(self.given, trees_out, error));
    if (trees_out != NULL) {
        trees_out->assumed_rate = self.given->assumed_rate;
    }
    spoor_trees_free(&self.reference);
    spoor_structure_free(&self.structure);
    spoor_variants_free(&self.variants);
    spoor_arena_free(&self.arena);
    return failed ? error->status : SPOOR_OK;
}
