#include "arg/infer.h"

#include <stdlib.h>

#include "arg/chunk.h"
#include "arg/sizes.h"
#include "arg/tiling.h"
#include "base/numeric.h"
#include "base/parallel.h"
#include "model/totals.h"

/* Sizes are estimated from this many calls, or this share of the contig if that is more, in
 * pieces of at least so many columns. */
enum {
    PILOT_CALLS = 400000,
    PILOT_SHARE = 16,
    PILOT_COLUMNS = 2048,
    LEAST_PILOT_COLUMNS = 768,
    MOST_PILOT_PIECES = 16,
    PILOT_ROUNDS = 2,
};

enum {
    SNPS_EITHER_SIDE = 2048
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

/* Indexes run on from contig to contig and draw to draw, so that short contigs spread evenly. */
static spoor_step_id step_of(const spoor_arg_request *request, size_t draw, size_t chunk)
{
    return (spoor_step_id){(uint64_t) request->contig_number << 32 | draw,
                           request->contig_number + (draw > 0 ? draw - 1 : 0) + chunk};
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
}

static int infer_chunk(void *context, spoor_chunk chunk, spoor_trees *part, spoor_error *error)
{
    const building *whole = context;
    const spoor_arg_request *request = &whole->model->request;
    return spoor_step_run(request->steps, step_of(request, whole->draw, chunk.number), infer_part,
                          carry_part, &(building){whole->model, whole->draw, chunk, part}, error);
}

int spoor_arg_build(const spoor_arg_model *model, size_t draw, spoor_trees *trees_out,
                    spoor_error *error)
{
    building self = {model, draw};
    return spoor_tile_contig(
        &model->variants, infer_chunk, &self, draw == 0 ? model->request.log : NULL,
        spoor_steps_are_partial(model->request.steps) ? NULL : trees_out, error);
}

typedef struct {
    const spoor_arg_model *model;
    size_t num_draws;
    spoor_trees *built; /* By worker. */
    spoor_arg_visitor *visit;
    void *context;
} drawing;

static int build_draw(void *context, size_t index, int worker, spoor_error *error)
{
    const drawing *self = context;
    return spoor_arg_build(self->model, index + (self->num_draws > 0), &self->built[worker], error);
}

static int hand_over(void *context, size_t index, int worker, spoor_error *error)
{
    const drawing *self = context;
    if (self->num_draws > 0) {
        spoor_log_progress(self->model->request.log, "drawing", index + 1, self->num_draws);
    }
    return self->visit(self->context, index + (self->num_draws > 0), &self->built[worker], error);
}

int spoor_arg_each(const spoor_arg_model *model, size_t num_draws, spoor_arg_visitor *visit,
                   void *context, spoor_error *error)
{
    const size_t width = (size_t) spoor_parallel_width();
    drawing self = {model, num_draws, calloc(width, sizeof(spoor_trees)), visit, context};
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

/* Draw genealogies for pieces of the contig, count their coalescences, and go round again. */
static int estimate_sizes(spoor_arg_model *model, spoor_error *error)
{
    const spoor_variants *variants = &model->variants;
    const size_t total = variants->num_columns;
    const size_t wanted =
        SPOOR_MAX(PILOT_CALLS / variants->panel.num_haplotypes, total / PILOT_SHARE);
    const size_t num_pieces =
        SPOOR_CLAMP(SPOOR_MIN(wanted, total) / PILOT_COLUMNS, 1, MOST_PILOT_PIECES);
    spoor_chunk_plan plan = plan_for(model, 1);
    plan.rounds = 0;
    plan.num_columns =
        SPOOR_MIN(SPOOR_CLAMP(wanted / num_pieces, LEAST_PILOT_COLUMNS, SPOOR_CHUNK_COLUMNS),
                  total / num_pieces);
    spoor_trees trees = {0};
    int status = SPOOR_OK;
    for (int round = 0; status == SPOOR_OK && round < PILOT_ROUNDS; round++) {
        plan.seed = spoor_mix(plan.seed);
        spoor_coalescences sums = {0};
        for (size_t piece = 0; status == SPOOR_OK && piece < num_pieces; piece++) {
            plan.first_column = total * (2 * piece + 1) / (2 * num_pieces) - plan.num_columns / 2;
            plan.first_column = SPOOR_MIN(plan.first_column, total - plan.num_columns);
            status = spoor_chunk_infer(variants, &model->levels, plan, &trees, error);
            if (status == SPOOR_OK) {
                status = spoor_coalescences_add(&sums, &model->levels, &trees, error);
            }
        }
        spoor_levels_fit(&model->levels, &sums);
    }
    spoor_trees_free(&trees);
    return status;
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

/* Each shard that has a chunk of the contig needs the sizes, and one keeps them for `merge`. */
static int find_sizes(spoor_arg_model *model, spoor_error *error)
{
    const spoor_arg_request *request = &model->request;
    const spoor_steps *steps = request->steps;
    const spoor_step_id step = {step_of(request, UINT32_MAX, 0).stage, request->contig_number};
    const size_t num_indexes =
        SPOOR_MAX(spoor_count_chunks(&model->variants), 1) + SPOOR_MAX(request->num_draws, 1) - 1;
    const bool recalls = steps != NULL && steps->role == SPOOR_STEPS_MERGE;
    if (!recalls && spoor_steps_include(steps, step.index, num_indexes) &&
        estimate_sizes(model, error)) {
        return error->status;
    }
    return spoor_step_run(steps, step, keep_sizes, carry_sizes, model, error);
}

int spoor_arg_admit(const spoor_contig *contig, spoor_error *error)
{
    const size_t num_haplotypes = spoor_contig_haplotypes(contig);
    for (size_t index = 0; index < contig->num_panels; index++) {
        if (!(contig->holds & SPOOR_HAPLOTYPES) || !contig->panels[index].phased) {
            return spoor_fail(
                error, SPOOR_ERR_UNSUITED,
                "genealogies need phased genotypes, and contig %s has %s", contig->name,
                contig->holds & SPOOR_HAPLOTYPES
                    ? "unphased heterozygotes; phase them first, as with SHAPEIT or Beagle"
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
    }
    return history == NULL && isnan(biology->ne) ? find_sizes(model, error) : SPOOR_OK;
}

void spoor_arg_model_free(spoor_arg_model *model)
{
    spoor_variants_free(&model->variants);
}

int spoor_arg_infer(const spoor_contig *contig, const spoor_arg_request *request, size_t num_draws,
                    spoor_trees *trees_out, spoor_error *error)
{
    spoor_arg_model model;
    int status = spoor_arg_prepare(&model, contig, request, error);
    if (status == SPOOR_OK) {
        status = spoor_arg_build(&model, num_draws > 0, trees_out, error);
    }
    spoor_trees *last = trees_out;
    for (size_t draw = 2; status == SPOOR_OK && draw <= num_draws; draw++) {
        last = last->next_draw = calloc(1, sizeof(*last));
        status = last == NULL ? spoor_no_memory(error) : spoor_arg_build(&model, draw, last, error);
    }
    spoor_arg_model_free(&model);
    return status;
}

int spoor_arg_infer_near(const spoor_contig *contig, const spoor_arg_request *request,
                         int64_t position, size_t num_draws, spoor_trees *trees_out,
                         spoor_error *error)
{
    size_t first = spoor_lower_bound(contig->position, contig->num_sites, position);
    size_t end = first;
    for (size_t count = 0; first > 0 && count < SNPS_EITHER_SIDE;) {
        count += spoor_segregates(spoor_contig_count(contig, --first));
    }
    for (size_t count = 0; end < contig->num_sites && count < SNPS_EITHER_SIDE;) {
        count += spoor_segregates(spoor_contig_count(contig, end++));
    }
    spoor_panel *panels = calloc(contig->num_panels, sizeof(*panels));
    if (panels == NULL) {
        return spoor_no_memory(error);
    }
    spoor_contig near = spoor_contig_slice(contig, first, end - first, panels);
    near.start = first == 0 ? contig->start : contig->position[first];
    near.end = end == contig->num_sites ? contig->end : contig->position[end - 1];
    const int status = spoor_arg_infer(&near, request, num_draws, trees_out, error);
    free(panels);
    return status;
}
