/* Training a SIA model, and opening it to `audit`. */
#include "infer/sia/task.h"

#include <stdlib.h>

#include "base/numeric.h"
#include "base/statistics.h"
#include "infer/sia/examples.h"
#include "infer/strength/targets.h"
#include "phase/phase.h"

#define FIELD(name) offsetof(spoor_sia_training_settings, name)

enum {
    DENSE,
    LSTM
};

enum {
    USUAL_EXAMPLES = 10000,
    LEAST_EXAMPLES = 50,
    HELD_OUT_SHARE = 8,
    PRIOR_DRAWS = 1000,
};

/* Intervals are stretched to cover at this level. A higher one would rest on few examples. */
#define CHECKED_LEVEL 0.9
/* The weight of hiding the domain. More ignores misspecification better, and learns less of s. */
#define ADAPTATION 0.3
/* The p-value of a call in `audit`, as the default --false-positive-rate. */
#define CALL_LEVEL 0.01

static const char *const networks[] = {"dense", "lstm", NULL};

const spoor_option spoor_sia_training_options[] = {
    {"network", SPOOR_OPTION_CHOICE, FIELD(network), "NAME", "dense",
     "Two small dense layers, or the published two of 100 LSTM units", .choices = networks},
    {"soft-share", SPOOR_OPTION_REAL, FIELD(soft_share), "P", "0.25",
     "Share of the sweeps that start from standing variation", .low = 0, .high = 1},
    {"draws", SPOOR_OPTION_INTEGER, FIELD(num_draws), "N", "0",
     "Genealogies to average over for each SNP; 0 for the best estimate", .low = 0, .high = 100},
    {"true-trees", SPOOR_OPTION_FLAG, FIELD(true_trees), NULL, NULL,
     "Learn from true genealogies, for use on simulated .trees files only"},
    {"adapt", SPOOR_OPTION_FLAG, FIELD(adapt), NULL, NULL,
     "Also learn to ignore whatever tells the input's SNPs from simulated neutral ones"},
    {0},
};

static const spoor_column report_columns[] = {{"class", SPOOR_TEXT}, {"held_out", SPOOR_INTEGER},
                                              {"called_sweep"},      {"rmse_s"},
                                              {"covered_90"},        {0}};

typedef struct {
    const spoor_training *training;
    spoor_design design;
    spoor_sia_model model;
    spoor_sia_examples
        examples; /* Those held out, then the other simulated ones, then real ones. */
    size_t num_held_out;
    spoor_sia_outputs *outputs; /* For those held out. */
    spoor_arena arena;
} trainer;

static int open_design(trainer *self, spoor_error *error)
{
    const spoor_sia_training_settings *own = self->training->settings;
    spoor_design_settings *settings = self->training->design;
    const char **priors = settings->priors;
    settings->flanks = SPOOR_MAX(settings->flanks, 0);
    priors[SPOOR_DESIGN_S] =
        priors[SPOOR_DESIGN_S] ? priors[SPOOR_DESIGN_S] : "loguniform:0.001:0.1";
    if (priors[SPOOR_DESIGN_FINAL_FREQUENCY] == NULL) {
        priors[SPOOR_DESIGN_FINAL_FREQUENCY] = "uniform:0.02:0.99";
    }
    if (own->adapt && (settings->input.paths.count == 0 || own->true_trees)) {
        return spoor_fail(error, SPOOR_ERR_USAGE, "--adapt needs input, and inferred trees");
    }
    if (self->training->examples > 0 && self->training->examples < LEAST_EXAMPLES) {
        return spoor_fail(error, SPOOR_ERR_USAGE, "sia needs --examples of %d or more",
                          LEAST_EXAMPLES);
    }
    if (spoor_design_open(&self->design, settings, self->training->seed, self->training->steps,
                          self->training->log, error)) {
        return error->status;
    }
    /* `sia` will phase such a sample, and so the examples are phased too. */
    const spoor_sample *sample = &self->design.sample;
    for (size_t index = 0; !own->adapt && !own->true_trees && index < sample->num_contigs;
         index++) {
        spoor_panel *panel = sample->contigs[index].panels;
        if (!panel->phased && panel->ploidy == 2 && panel->num_individuals >= SPOOR_LEAST_PHASED) {
            panel->phased = panel->phase_is_inferred = true;
        }
    }
    const spoor_study study = spoor_design_study(&self->design);
    return study.phased && study.polarised
               ? SPOOR_OK
               : spoor_fail(error, SPOOR_ERR_UNSUITED,
                            "sia needs ancestral alleles and, with --adapt, phased genotypes; see "
                            "`spoor phase`");
}

/* Time is resolved finely enough for the strongest sweeps, and back to a neutral allele's age. */
static void choose_view(trainer *self)
{
    const spoor_design *design = &self->design;
    const spoor_sia_training_settings *settings = self->training->settings;
    spoor_random random = spoor_random_stream(0, 0);
    double squares = 0;
    for (int draw = 0; draw < PRIOR_DRAWS; draw++) {
        squares += pow(spoor_prior_draw(&design->priors[SPOOR_DESIGN_S], &random), 2);
    }
    spoor_sia_model *model = &self->model;
    model->s_unit = sqrt(squares / PRIOR_DRAWS);
    model->view =
        (spoor_sia_view){.window = design->sample.window * (int64_t) (2 * design->flanks + 1),
                         (size_t) settings->num_draws,
                         settings->true_trees,
                         .history = design->model.history,
                         design->model.deme};
    spoor_options_reset((spoor_option_set){spoor_arg_options, &model->view.inference});
    model->view.inference.biology.mutation_rate = design->model.mutation_rate;
    spoor_sia_lay_times(&model->view, fmin(2 / model->s_unit, design->size / 20), 3 * design->size);
}

static spoor_sia_examples some_examples(const spoor_sia_examples *all, size_t first, size_t count)
{
    spoor_sia_examples some = *all;
    some.features = spoor_matrix_rows(all->features, first, count);
    some.truths = spoor_matrix_rows(all->truths, first, count);
    return some;
}

static int gather(trainer *self, spoor_error *error)
{
    const spoor_training *training = self->training;
    const spoor_sia_training_settings *settings = training->settings;
    const size_t each = training->examples > 0 ? (size_t) training->examples : USUAL_EXAMPLES;
    const size_t room = (settings->adapt ? 3 : 2) * each;
    const spoor_sia_examples all = {
        &self->design, settings, &self->model,
        spoor_matrix_new(room, SPOOR_SIA_FEATURES, &self->arena),
        spoor_matrix_new(room, sizeof(spoor_sia_truth) / sizeof(float), &self->arena)};
    self->num_held_out = 2 * (each / HELD_OUT_SHARE);
    self->outputs = SPOOR_NEW(&self->arena, spoor_sia_outputs, self->num_held_out);
    if (self->arena.failed) {
        return spoor_no_memory(error);
    }
    self->examples = some_examples(&all, 0, 2 * each);
    int status = spoor_sia_simulate(&self->examples, training, error);
    if (status == SPOOR_OK && settings->adapt && !spoor_steps_are_partial(training->steps)) {
        const spoor_sia_examples real = some_examples(&all, 2 * each, each);
        size_t count = 0;
        status = spoor_sia_observe(&real, training->seed, &count, error);
        spoor_log_note(training->log, "adapting to %zu SNPs of the input", count);
        self->examples = some_examples(&all, 0, 2 * each + count);
    }
    return status;
}

static int fit_network(trainer *self, spoor_error *error)
{
    const spoor_training *training = self->training;
    const spoor_sia_training_settings *settings = training->settings;
    spoor_sia_model *model = &self->model;
    const spoor_sia_examples shown = some_examples(
        &self->examples, self->num_held_out, self->examples.features.num_rows - self->num_held_out);
    model->scaling = spoor_scaling_fit(shown.features, &self->arena);
    if (self->arena.failed) {
        return spoor_no_memory(error);
    }
    spoor_scaling_apply(&model->scaling, self->examples.features);
    spoor_sia_build_network(model, settings->network == LSTM, settings->adapt ? ADAPTATION : 0);
    const size_t usual_epochs = settings->network == LSTM ? 8 : 20;
    const spoor_schedule schedule = {training->epochs > 0 ? (size_t) training->epochs
                                                          : usual_epochs,
                                     .decay = 0.3, training->seed, .log = training->log};
    int status = spoor_network_fit(&model->network, &schedule, shown.features, shown.truths, error);
    for (size_t row = 0; status == SPOOR_OK && row < self->num_held_out; row++) {
        status = spoor_sia_run(model, spoor_matrix_row(self->examples.features, row),
                               &self->outputs[row], error);
    }
    return status;
}

/* The stretch that would bring a truth just within its interval. */
static double stretch_needed(const float *quantiles, double truth)
{
    const double median = spoor_sia_quantile(quantiles, 0.5, 1);
    const double end =
        spoor_sia_quantile(quantiles, 0.5 + copysign(CHECKED_LEVEL / 2, truth - median), 1);
    return fabs(truth - median) / fmax(fabs(end - median), 1e-6);
}

static void measure_trajectory_errors(trainer *self)
{
    for (size_t time = 0; time < SPOOR_SIA_TIMES; time++) {
        /* One made-up example gives an empty band a wide error. */
        double squares[SPOOR_SIA_BANDS] = {0}, counts[SPOOR_SIA_BANDS] = {0};
        for (size_t row = 0; row < self->num_held_out; row++) {
            const float angle = self->outputs[row].trajectory[time];
            const double miss = angle - spoor_sia_truth_at(&self->examples, row)->trajectory[time];
            squares[spoor_sia_band(angle)] += isnan(miss) ? 0 : miss * miss;
            counts[spoor_sia_band(angle)] += !isnan(miss);
        }
        for (size_t band = 0; band < SPOOR_SIA_BANDS; band++) {
            self->model.trajectory_errors[time][band] =
                (float) sqrt((squares[band] + 0.1) / (counts[band] + 1));
        }
    }
}

static int calibrate(trainer *self, spoor_error *error)
{
    spoor_sia_model *model = &self->model;
    const size_t count = self->num_held_out / 2;
    double *scores = SPOOR_NEW(&self->arena, double, 4 * count);
    if (scores == NULL) {
        return spoor_no_memory(error);
    }
    double *for_s = scores + count, *for_onset = for_s + count, *angles = for_onset + count;
    for (size_t pair = 0; pair < count; pair++) {
        const size_t sweep = 2 * pair + 1;
        scores[pair] = spoor_sia_score(&self->outputs[2 * pair]);
        angles[pair] = self->outputs[2 * pair].trajectory[0];
        for_s[pair] = stretch_needed(self->outputs[sweep].warped_s,
                                     spoor_sia_truth_at(&self->examples, sweep)->warped_s);
        for_onset[pair] = stretch_needed(self->outputs[sweep].log_onset,
                                         spoor_sia_truth_at(&self->examples, sweep)->log_onset);
    }
    spoor_sort_reals(for_s, count);
    spoor_sort_reals(for_onset, count);
    model->neutral_angles = angles;
    model->neutral_scores = scores;
    model->num_neutral = count;
    model->s_stretch = spoor_quantile(for_s, count, CHECKED_LEVEL);
    model->onset_stretch = spoor_quantile(for_onset, count, CHECKED_LEVEL);
    for (size_t row = 0; row < self->num_held_out; row++) {
        model->farthest = fmax(model->farthest,
                               spoor_sia_distance(spoor_matrix_row(self->examples.features, row)));
    }
    for (size_t row = 0; row < self->examples.truths.num_rows; row++) {
        model->strongest =
            fmax(model->strongest, model->s_unit * spoor_sia_truth_at(&self->examples, row)->s);
    }
    measure_trajectory_errors(self);
    return SPOOR_OK;
}

static int report(const trainer *self, spoor_table **report_out, spoor_error *error)
{
    static const char *const names[] = {"neutral", "hard", "soft", "all"};
    spoor_table *table = spoor_table_create(report_columns);
    for (size_t class = 0; class < SPOOR_COUNT(names); class ++) {
        double count = 0, called = 0, squares = 0, covered = 0;
        for (size_t row = 0; row < self->num_held_out; row++) {
            const spoor_sia_truth *truth = spoor_sia_truth_at(&self->examples, row);
            if (class + 1 == SPOOR_COUNT(names) || truth->class == (float) class) {
                const spoor_sia_answer answer =
                    spoor_sia_interpret(&self->model, &self->outputs[row], CHECKED_LEVEL);
                const double s = truth->class == 0 ? 0 : truth->s * self->model.s_unit;
                count++;
                called += answer.p_sweep > 0.5;
                squares += (answer.s - s) * (answer.s - s);
                covered += answer.s_low <= s && s <= answer.s_high;
            }
        }
        spoor_cell *cells = table == NULL ? NULL : spoor_table_add_rows(table, 1);
        if (cells == NULL) {
            spoor_table_free(table);
            return spoor_no_memory(error);
        }
        cells[0].text = names[class];
        cells[1].integer = (int64_t) count;
        cells[2].real = called / count;
        cells[3].real = sqrt(squares / count);
        cells[4].real = covered / count;
    }
    *report_out = table;
    return SPOOR_OK;
}

static int train(const spoor_training *training, spoor_archive *archive, spoor_table **report_out,
                 spoor_error *error)
{
    trainer self = {training};
    int status = open_design(&self, error);
    if (status == SPOOR_OK) {
        choose_view(&self);
        status = gather(&self, error);
    }
    if (status == SPOOR_OK && !spoor_steps_are_partial(training->steps)) {
        status = fit_network(&self, error);
        status = status ? status : calibrate(&self, error);
        if (status == SPOOR_OK) {
            spoor_design_store(&self.design, archive);
            spoor_sia_store(&self.model, archive);
            status = report(&self, report_out, error);
        }
    }
    spoor_sia_free(&self.model);
    spoor_design_free(&self.design);
    spoor_arena_free(&self.arena);
    return status;
}

/* For the common SNP that is nearest to where selection would act. */
static int predict(const void *state, const spoor_example *example, const spoor_contig *contig,
                   spoor_prediction *prediction_out, spoor_error *error)
{
    const spoor_sia_model *model = state;
    size_t nearest = 0;
    int64_t distance = INT64_MAX;
    for (size_t site = 0; site < contig->num_sites; site++) {
        const int64_t away = llabs(contig->position[site] - example->stretch.focus);
        if (away < distance && spoor_site_obstacle(contig, site, SPOOR_COMMON_FREQUENCY) == NULL) {
            nearest = site;
            distance = away;
        }
    }
    *prediction_out = (spoor_prediction){NAN};
    if (distance == INT64_MAX || !contig->panels->phased) {
        return SPOOR_OK;
    }
    float features[SPOOR_SIA_FEATURES] = {0};
    const spoor_matrix row = {features, 1, SPOOR_SIA_FEATURES};
    spoor_sia_outputs outputs;
    if (spoor_sia_measure(&model->view, contig, &nearest, 1, row, NULL, error)) {
        return error->status;
    }
    spoor_scaling_apply(&model->scaling, row);
    if (spoor_sia_run(model, features, &outputs, error)) {
        return error->status;
    }
    const spoor_sia_answer answer = spoor_sia_interpret(model, &outputs, CHECKED_LEVEL);
    const bool unlike = spoor_sia_is_unlike(model, features);
    *prediction_out = (spoor_prediction){
        answer.p_sweep, answer.p_sweep > 0.5 ? SPOOR_CLASS_PARTIAL : SPOOR_CLASS_NEUTRAL,
        answer.p_value <= CALL_LEVEL && !unlike, true, unlike};
    return SPOOR_OK;
}

static void release(void *state)
{
    spoor_sia_free(state);
    free(state);
}

static int open_predictor(const spoor_archive *archive, spoor_predictor *predictor_out,
                          spoor_error *error)
{
    spoor_sia_model *model = calloc(1, sizeof(*model));
    if (model == NULL) {
        return spoor_no_memory(error);
    }
    if (spoor_sia_load(archive, model, error)) {
        release(model);
        return error->status;
    }
    *predictor_out =
        (spoor_predictor){{SPOOR_CLASS_NEUTRAL, SPOOR_CLASS_PARTIAL}, 2, predict, release, model};
    return SPOOR_OK;
}

const spoor_learning_task spoor_sia_task = {SPOOR_SIA_TASK, train, open_predictor};
