#include "arg/infer.h"

#include <stdlib.h>
#include <string.h>

#include "arg/chunk.h"
#include "arg/pilot.h"
#include "arg/sizes.h"
#include "arg/tiling.h"
#include "base/numeric.h"
#include "base/parallel.h"
#include "model/totals.h"

/* The stages of steps. */
enum {
    CHUNKS,
    SIZES
};

const spoor_option spoor_error_rate_options[] = {
    {"genotype-error", SPOOR_OPTION_REAL, offsetof(spoor_error_rates, genotype), "P", "1e-5",
     "Chance that an allele is miscalled", .low = 1e-9, .high = 0.1},
    {"switch-error", SPOOR_OPTION_REAL, offsetof(spoor_error_rates, phase), "P", "0",
     "Chance that the phase switches at a heterozygous site", .low = 0, .high = 0.5},
    {"polarity-error", SPOOR_OPTION_REAL, offsetof(spoor_error_rates, polarity), "P", "0.01",
     "Chance that a stated ancestral allele is wrong", .low = 0, .high = 0.5},
    {0},
};

const spoor_option spoor_arg_options[] = {
    {"biology", SPOOR_OPTION_GROUP, offsetof(spoor_arg_settings, biology),
     .group = spoor_biology_options},
    {"errors", SPOOR_OPTION_GROUP, offsetof(spoor_arg_settings, errors),
     .group = spoor_error_rate_options},
    {"rounds", SPOOR_OPTION_INTEGER, offsetof(spoor_arg_settings, rounds), "N", "0",
     "Rounds of threading half of the sample again", .low = 0, .high = 1000},
    {0},
};

int spoor_arg_check(const spoor_arg_settings *settings, spoor_error *error)
{
    if (!isnan(settings->biology.ne) && settings->biology.demes.path != NULL) {
        return spoor_fail(error, SPOOR_ERR_USAGE, "give --ne or --demes, not both");
    }
    return settings->biology.mutation_rate == 0
               ? spoor_fail(error, SPOOR_ERR_USAGE, "dating needs a --mutation-rate above 0")
               : SPOOR_OK;
}

static spoor_chunk_plan plan_for(const spoor_arg_model *model, size_t draw)
{
    const spoor_arg_settings *settings = model->request.settings;
    return (spoor_chunk_plan){
        .model = {settings->errors.genotype, settings->errors.phase, .sampled = draw > 0},
        .rounds = settings->rounds,
        .seed = spoor_mix(model->request.seed) + draw,
    };
}

size_t spoor_arg_count_steps(const spoor_arg_model *model)
{
    return spoor_count_chunks(&model->variants) * SPOOR_MAX(model->request.num_draws, 1);
}

/* Indexes run on from draw to draw and contig to contig, so that shards get equal shares. */
static spoor_step_id step_of(const spoor_arg_model *model, size_t draw, size_t chunk)
{
    const size_t earlier = (draw - (draw > 0)) * spoor_count_chunks(&model->variants);
    return (spoor_step_id){CHUNKS, model->request.first_step + earlier + chunk};
}

typedef struct {
    const spoor_arg_model *model;
    size_t draw;
    spoor_chunk chunk;
    spoor_trees *part;
} building;

static int infer_part(void *context, spoor_error *error)
{
    const building *self = context;
    spoor_chunk_plan plan = plan_for(self->model, self->draw);
    plan.first_column = self->chunk.first_column;
    plan.num_columns = self->chunk.num_columns;
    return spoor_chunk_infer(&self->model->variants, &self->model->levels, plan, self->part, error);
}

static void carry_part(void *context, spoor_parcel *parcel)
{
    spoor_trees *part = ((building *) context)->part;
    spoor_parcel_carry_array(parcel, &part->nodes, &part->num_nodes, &part->node_capacity,
                             sizeof(*part->nodes));
    spoor_parcel_carry_array(parcel, &part->samples, &part->num_samples, &part->sample_capacity,
                             sizeof(*part->samples));
    spoor_parcel_carry_array(parcel, &part->edges, &part->num_edges, &part->edge_capacity,
                             sizeof(*part->edges));
    spoor_parcel_carry_array(parcel, &part->sites, &part->num_sites, &part->site_capacity,
                             sizeof(*part->sites));
    spoor_parcel_carry_array(parcel, &part->mutations, &part->num_mutations,
                             &part->mutation_capacity, sizeof(*part->mutations));
    spoor_parcel_carry_array(parcel, &part->migrations, &part->num_migrations,
                             &part->migration_capacity, sizeof(*part->migrations));
}

static int infer_chunk(void *context, spoor_chunk chunk, spoor_trees *part, spoor_error *error)
{
    const building *whole = context;
    const spoor_arg_request *request = &whole->model->request;
    const int status =
        spoor_step_run(request->steps, step_of(whole->model, whole->draw, chunk.number), infer_part,
                       carry_part, &(building){whole->model, whole->draw, chunk, part}, error);
    spoor_name_demes(&whole->model->levels, part);
    return status == SPOOR_OK && part->failed ? spoor_no_memory(error) : status;
}

static int build(const spoor_arg_model *model, size_t draw, spoor_trees *trees_out,
                 spoor_error *error)
{
    building self = {model, draw};
    const int status = spoor_tile_contig(
        &model->variants, infer_chunk, &self, draw == 0 ? model->request.log : NULL,
        spoor_steps_are_partial(model->request.steps) ? NULL : trees_out, error);
    if (trees_out != NULL) {
        trees_out->assumed_rate = spoor_biology_assumed_rate(&model->request.settings->biology);
    }
    return status;
}

typedef struct {
    const spoor_arg_model *model;
    spoor_trees *built; /* By worker. */
    spoor_arg_visitor *visit;
    void *context;
} drawing;

static int build_draw(void *context, size_t index, int worker, spoor_error *error)
{
    const drawing *self = context;
    return build(self->model, index + (self->model->request.num_draws > 0), &self->built[worker],
                 error);
}

static int hand_over(void *context, size_t index, int worker, spoor_error *error)
{
    const drawing *self = context;
    const spoor_arg_request *request = &self->model->request;
    if (request->num_draws > 0) {
        spoor_log_progress(request->log, "drawing", index + 1, request->num_draws);
    }
    return self->visit(self->context, index + (request->num_draws > 0), &self->built[worker],
                       error);
}

int spoor_arg_each(const spoor_arg_model *model, spoor_arg_visitor *visit, void *context,
                   spoor_error *error)
{
    const size_t width = (size_t) spoor_parallel_width();
    const size_t num_draws = model->request.num_draws;
    drawing self = {model, calloc(width, sizeof(spoor_trees)), visit, context};
    int status = self.built == NULL ? spoor_no_memory(error) : SPOOR_OK;
    /* Many draws share the threads out; a few keep them for their chunks. */
    if (status == SPOOR_OK && num_draws >= width && num_draws > 1) {
        status = spoor_parallel_ordered(num_draws, build_draw, hand_over, &self, error);
    } else {
        for (size_t index = 0; status == SPOOR_OK && index < SPOOR_MAX(num_draws, 1); index++) {
            status = build_draw(&self, index, 0, error);
            status = status == SPOOR_OK ? hand_over(&self, index, 0, error) : status;
        }
    }
    for (size_t worker = 0; self.built != NULL && worker < width; worker++) {
        spoor_trees_free(&self.built[worker]);
    }
    free(self.built);
    return status;
}

static int estimate_sizes(void *context, spoor_error *error)
{
    spoor_arg_model *model = context;
    return spoor_run_pilot(&model->variants, plan_for(model, 1), &model->levels, error);
}

static int keep_sizes(void *model, spoor_error *error)
{
    (void) model;
    (void) error;
    return SPOOR_OK;
}

static void carry_sizes(void *model, spoor_parcel *parcel)
{
    spoor_parcel_carry(parcel, &((spoor_arg_model *) model)->levels, sizeof(spoor_levels));
}

/* Sizes that serve several steps are common work. Shards take turns at that, so those of a contig
 * that is one step are left to its own shard, which keeps them for `merge`. */
static int find_sizes(spoor_arg_model *model, spoor_error *error)
{
    const spoor_arg_request *request = &model->request;
    const spoor_steps *steps = request->steps;
    if (spoor_arg_count_steps(model) > 1) {
        return spoor_step_share(steps, "sizes", request->first_step, estimate_sizes, carry_sizes,
                                model, error);
    }
    const spoor_step_id step = {SIZES, request->first_step};
    const bool recalls = steps != NULL && steps->role == SPOOR_STEPS_MERGE;
    if (!recalls && spoor_steps_include(steps, step.index, 1) && estimate_sizes(model, error)) {
        return error->status;
    }
    return spoor_step_run(steps, step, keep_sizes, carry_sizes, model, error);
}

int spoor_arg_admit(const spoor_contig *contig, spoor_error *error)
{
    const size_t num_haplotypes = spoor_contig_haplotypes(contig);
    for (size_t index = 0; index < contig->num_panels; index++) {
        if (!(contig->holds & SPOOR_HAPLOTYPES) || !contig->panels[index].phased) {
            return spoor_fail(error, SPOOR_ERR_UNSUITED,
                              "genealogies need phased genotypes, and contig %s has %s",
                              contig->name,
                              contig->pseudo_haploid ? SPOOR_PSEUDO_HAPLOID_CALLS
                              : contig->holds & SPOOR_HAPLOTYPES
                                  ? "unphased heterozygotes; run `spoor phase` first"
                                  : "only allele counts");
        }
    }
    if (num_haplotypes < 2 || num_haplotypes > SPOOR_ARG_MOST_HAPLOTYPES) {
        return spoor_fail(error, SPOOR_ERR_UNSUITED,
                          "genealogies need from 2 to %d haplotypes, and there are %zu",
                          SPOOR_ARG_MOST_HAPLOTYPES, num_haplotypes);
    }
    return SPOOR_OK;
}

/* Where no ages are given, a deme that has ended was sampled at its end, as in msprime. */
static bool assume_ages(spoor_variants *variants, const spoor_demography *history,
                        const uint8_t *deme_of, const spoor_log *log)
{
    double *ages = SPOOR_NEW(&variants->arena, double, variants->panel.num_haplotypes);
    for (uint32_t index = 0; ages != NULL && index < variants->panel.num_haplotypes; index++) {
        const spoor_deme *deme = &history->demes[deme_of[index]];
        ages[index] = spoor_deme_end(deme);
        if (ages[index] > 0 && (index == 0 || deme_of[index - 1] != deme_of[index])) {
            spoor_log_note(log,
                           "the samples of %s are taken to be %g generations old, as that deme "
                           "ends then; see --sample-ages",
                           deme->name, ages[index]);
        }
    }
    variants->age = ages;
    return ages != NULL;
}

/* Unless it says why not, give the model a structure. */
static int lay_structure(spoor_arg_model *model, const spoor_demography *history,
                         spoor_error *error)
{
    const spoor_contig *contig = model->variants.contig;
    const spoor_log *log = model->request.first_step == 0 ? model->request.log : NULL;
    const char *followed =
        history->demes[spoor_demography_sampled(history, contig->panels[0].name)].name;
    if (history->num_demes > SPOOR_MOST_THREADED_DEMES) {
        spoor_log_note(log,
                       "over %d demes cannot be kept apart, so all samples are taken to be of %s",
                       SPOOR_MOST_THREADED_DEMES, followed);
        return SPOOR_OK;
    }
    uint8_t *deme_of =
        SPOOR_NEW(&model->variants.arena, uint8_t, model->variants.panel.num_haplotypes);
    if (deme_of == NULL) {
        return spoor_no_memory(error);
    }
    for (size_t index = 0, first = 0; index < contig->num_panels; index++) {
        const spoor_panel *panel = &contig->panels[index];
        const int64_t deme = panel->name == NULL ? -1 : spoor_demography_find(history, panel->name);
        if (deme < 0) {
            spoor_log_note(
                log,
                "%s%s is no deme of the history, so all samples are taken to be of %s; to keep "
                "demes apart, name the populations after them with --pops",
                panel->name ? "population " : "the sample", panel->name ? panel->name : "",
                followed);
            return SPOOR_OK;
        }
        memset(deme_of + first, (int) deme, panel->num_haplotypes);
        first += panel->num_haplotypes;
    }
    if (model->request.ages == NULL && !assume_ages(&model->variants, history, deme_of, log)) {
        return spoor_no_memory(error);
    }
    return spoor_structure_lay(&model->structure, history, &model->variants, deme_of,
                               &model->levels, log, error);
}

int spoor_arg_prepare(spoor_arg_model *model, const spoor_contig *contig,
                      const spoor_arg_request *request, spoor_error *error)
{
    *model = (spoor_arg_model){.request = *request};
    const spoor_biology_settings *biology = &request->settings->biology;
    const spoor_variants_plan plan = {spoor_biology_mutation_rate(biology),
                                      request->settings->errors.polarity, request->ages,
                                      request->focal_position};
    if (spoor_arg_admit(contig, error) ||
        spoor_variants_gather(&model->variants, contig, &plan, error)) {
        return error->status;
    }
    const spoor_demography *history = request->history ? request->history : biology->demes.content;
    model->levels = spoor_levels_for(&model->variants, biology->ne);
    if (history != NULL) {
        spoor_levels_follow(&model->levels, history, contig->panels[0].name);
        if (request->by_deme && history->num_demes > 1) {
            return lay_structure(model, history, error);
        }
    }
    return history != NULL || !isnan(biology->ne) ? SPOOR_OK
           : request->sizes_from != NULL
               ? spoor_levels_read(&model->levels, request->sizes_from, error)
               : find_sizes(model, error);
}

void spoor_arg_model_free(spoor_arg_model *model)
{
    spoor_structure_free(&model->structure);
    spoor_variants_free(&model->variants);
}

int spoor_arg_infer(const spoor_contig *contig, const spoor_arg_request *request, size_t draw,
                    spoor_trees *trees_out, spoor_error *error)
{
    spoor_arg_model model;
    int status = spoor_arg_prepare(&model, contig, request, error);
    status = status ? status : build(&model, draw, trees_out, error);
    spoor_arg_model_free(&model);
    return status;
}

int spoor_arg_visit(const spoor_contig *contig, const spoor_arg_request *request,
                    spoor_arg_visitor *visit, void *context, spoor_error *error)
{
    if (contig->trees != NULL) {
        int status = SPOOR_OK;
        size_t number = contig->trees->next_draw != NULL;
        for (const spoor_trees *draw = contig->trees; status == SPOOR_OK && draw != NULL;
             draw = draw->next_draw) {
            status = visit(context, number++, draw, error);
        }
        return status;
    }
    spoor_arg_model model;
    int status = spoor_arg_prepare(&model, contig, request, error);
    status = status ? status : spoor_arg_each(&model, visit, context, error);
    spoor_arg_model_free(&model);
    return status;
}
