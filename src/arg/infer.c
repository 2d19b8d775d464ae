#include "arg/infer.h"

#include <stdlib.h>

#include "arg/publish.h"
#include "arg/sizes.h"
#include "arg/window.h"
#include "base/numeric.h"
#include "base/parallel.h"

/* Windows are inferred apart, each with flanks that are then cut off. */
enum {
    WINDOW_COLUMNS = 16384,
    FLANK_COLUMNS = 768,
};

/* Sizes are estimated from this many calls, or this share of the contig if that is more, in
 * pieces of at least so many columns. */
enum {
    PILOT_CALLS = 400000,
    PILOT_SHARE = 16,
    PILOT_COLUMNS = 2048,
    MOST_PILOT_PIECES = 16,
    PILOT_ROUNDS = 2,
};

/* Taken when nothing varies. */
#define USUAL_SIZE 10000

const spoor_option spoor_arg_options[] = {
    {"biology", SPOOR_OPTION_GROUP, offsetof(spoor_arg_settings, biology),
     .group = spoor_biology_options},
    {"genotype-error", SPOOR_OPTION_REAL, offsetof(spoor_arg_settings, genotype_error), "P", "1e-5",
     "Chance that an allele is miscalled", .low = 1e-9, .high = 0.1},
    {"switch-error", SPOOR_OPTION_REAL, offsetof(spoor_arg_settings, switch_error), "P", "0",
     "Chance that the phase switches at a heterozygous site", .low = 0, .high = 0.5},
    {"polarity-error", SPOOR_OPTION_REAL, offsetof(spoor_arg_settings, polarity_error), "P", "0.01",
     "Chance that a stated ancestral allele is wrong", .low = 0, .high = 0.5},
    {"rounds", SPOOR_OPTION_INTEGER, offsetof(spoor_arg_settings, rounds), "N", "0",
     "Rounds of threading half of the sample again", .low = 0, .high = 1000},
    {0},
};

typedef struct {
    const spoor_arg_model *model;
    spoor_window_plan plan;
    size_t num_windows;
    spoor_trees *parts; /* By worker. */
    spoor_trees *whole;
} builder;

static spoor_window_plan plan_for(const spoor_arg_model *model, size_t draw)
{
    const spoor_arg_settings *settings = model->request.settings;
    return (spoor_window_plan){
        .model = {settings->genotype_error, settings->switch_error, .sampled = draw > 0},
        .rounds = settings->rounds,
        .seed = spoor_mix(model->request.seed) + draw,
    };
}

static size_t window_start(const builder *self, size_t window)
{
    return self->model->variants.num_columns * window / self->num_windows;
}

static size_t flank_start(const builder *self, size_t window)
{
    return window == 0 ? 0 : window_start(self, window) - FLANK_COLUMNS;
}

static int infer_window(void *context, size_t window, int worker, spoor_error *error)
{
    const builder *self = context;
    const spoor_variants *variants = &self->model->variants;
    spoor_window_plan plan = self->plan;
    plan.first_column = flank_start(self, window);
    plan.num_columns =
        SPOOR_MIN(window_start(self, window + 1) + FLANK_COLUMNS, variants->num_columns) -
        plan.first_column;
    return spoor_window_infer(variants, &self->model->levels, plan, &self->parts[worker], error);
}

static int collect_window(void *context, size_t window, int worker, spoor_error *error)
{
    const builder *self = context;
    spoor_log_progress(self->model->request.log, "threading", window + 1, self->num_windows);
    return spoor_append_columns(self->whole, &self->parts[worker], flank_start(self, window),
                                window_start(self, window), window_start(self, window + 1), error);
}

int spoor_arg_build(const spoor_arg_model *model, size_t draw, spoor_trees *trees_out,
                    spoor_error *error)
{
    spoor_trees_clear(trees_out);
    const int width = spoor_parallel_width();
    builder self = {
        .model = model,
        .plan = plan_for(model, draw),
        .num_windows = (model->variants.num_columns + WINDOW_COLUMNS - 1) / WINDOW_COLUMNS,
        .parts = calloc((size_t) width, sizeof(spoor_trees)),
        .whole = trees_out,
    };
    if (self.parts == NULL) {
        return spoor_no_memory(error);
    }
    const int status =
        spoor_parallel_ordered(self.num_windows, infer_window, collect_window, &self, error);
    for (int worker = 0; worker < width; worker++) {
        spoor_trees_free(&self.parts[worker]);
    }
    free(self.parts);
    return status == SPOOR_OK ? spoor_publish(&model->variants, trees_out, error) : status;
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
    spoor_window_plan plan = plan_for(model, 1);
    plan.rounds = 0;
    plan.num_columns = SPOOR_MIN(SPOOR_CLAMP(wanted / num_pieces, FLANK_COLUMNS, WINDOW_COLUMNS),
                                 total / num_pieces);
    spoor_trees trees = {0};
    int status = SPOOR_OK;
    for (int round = 0; status == SPOOR_OK && round < PILOT_ROUNDS; round++) {
        plan.seed = spoor_mix(plan.seed);
        spoor_coalescences sums = {0};
        for (size_t piece = 0; status == SPOOR_OK && piece < num_pieces; piece++) {
            plan.first_column = total * (2 * piece + 1) / (2 * num_pieces) - plan.num_columns / 2;
            plan.first_column = SPOOR_MIN(plan.first_column, total - plan.num_columns);
            status = spoor_window_infer(variants, &model->levels, plan, &trees, error);
            if (status == SPOOR_OK) {
                status = spoor_coalescences_add(&sums, &model->levels, &trees, error);
            }
        }
        spoor_levels_fit(&model->levels, &sums);
    }
    spoor_trees_free(&trees);
    return status;
}

static int admit(const spoor_contig *contig, spoor_error *error)
{
    size_t num_haplotypes = 0;
    for (size_t index = 0; index < contig->num_panels; index++) {
        num_haplotypes += contig->panels[index].num_haplotypes;
        if (!(contig->holds & SPOOR_HAPLOTYPES) || !contig->panels[index].phased) {
            return spoor_fail(
                error, SPOOR_ERR_UNSUITED, "genealogies need phased genotypes, and %s has %s",
                contig->name,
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
                                      request->settings->polarity_error, request->ages,
                                      request->focal_position};
    if (admit(contig, error) || spoor_variants_gather(&model->variants, contig, &plan, error)) {
        return error->status;
    }
    double oldest_sample = 0;
    for (uint32_t haplotype = 0; haplotype < model->variants.panel.num_haplotypes; haplotype++) {
        oldest_sample = fmax(oldest_sample, model->variants.age[haplotype]);
    }
    const spoor_demography *history = request->history ? request->history : biology->demes.content;
    double size = isnan(biology->ne) ? spoor_variants_size(&model->variants) : biology->ne;
    size = isnan(size) ? USUAL_SIZE : size;
    model->levels = spoor_levels_for(size, oldest_sample);
    if (history != NULL) {
        spoor_levels_follow(&model->levels, history, contig->panels[0].name);
    }
    return history == NULL && isnan(biology->ne) ? estimate_sizes(model, error) : SPOOR_OK;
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
