#include "pipeline/scan/calibration.h"

#include <stdio.h>

#include "base/numeric.h"
#include "model/carriers.h"
#include "pipeline/scan/weighing.h"

/* In windows, at an effort of 1. */
enum {
    TRAINING = 4000,
    LEAST_NULL = 16000,
    MOST_NULL = 60000,
    CONTROL = 3000,
};

enum {
    NULL_GENOMES = 5,
    LEAST_HAPLOTYPES = 8
};

enum {
    TRAINING_STEP,
    SELECTED_STEP,
    NULL_STEP,
    CONTROL_STEP,
    NUM_STEPS
};

static const char *const stages[NUM_STEPS] = {"simulating neutral examples", "simulating selection",
                                              "simulating the null",
                                              "simulating a negative control"};

typedef struct {
    const spoor_sample *sample;
    const spoor_calibration_settings *settings;
    spoor_calibration *result;
    size_t exposure; /* The data's scored windows. */
    double effort;
    spoor_tally tally;
    spoor_battery battery;
    spoor_experiment experiments[NUM_STEPS];
    spoor_scale scales[SPOOR_MOST_SIGNALS];
    spoor_features features[NUM_STEPS];
    spoor_judge judge;
    spoor_arena arena;
} calibrator;

static const char *objection_to(const calibrator *self, const spoor_study *study)
{
    if (self->settings->traits.lacks_rare_variants) {
        return "The data lack rare variants, as array and frequency-filtered SNPs do, so no "
               "neutral history can imitate them.";
    }
    if (self->settings->traits.inbred) {
        return "Heterozygotes are nearly absent, so the sample is not of outbred diploids; for "
               "haploids or inbred lines, give --haploid.";
    }
    if (self->exposure < SPOOR_LEAST_BACKGROUND) {
        return "There is too little genome here to tell what is normal in it; a verdict needs "
               "some 5 Mb of a genome as diverse as the human.";
    }
    if (study->num_haplotypes < LEAST_HAPLOTYPES) {
        return "Fewer than eight haplotypes are too few to fit a history to.";
    }
    if (!study->has_genotypes && !self->settings->fit.knows_recombination) {
        return "Allele counts do not show the rate of recombination; give --map or "
               "--recombination-rate.";
    }
    return NULL;
}

static int run_step(calibrator *self, int step, spoor_error *error)
{
    const uint64_t number = (uint64_t) (step + 1) << 32 | self->settings->fit.number;
    spoor_experiment *experiment = &self->experiments[step];
    self->result->simulated_bases +=
        (int64_t) experiment->tracks.num_windows * self->sample->window;
    return spoor_experiment_run(experiment, &self->battery, number, stages[step], error);
}

static int tally_null(void *context, spoor_error *error)
{
    calibrator *self = context;
    return spoor_experiment_tally(&self->experiments[TRAINING_STEP], &self->tally, error);
}

static void carry_tally(void *context, spoor_parcel *parcel)
{
    spoor_tally_carry(&((calibrator *) context)->tally, parcel);
}

/* The null's methods are tuned to the null's own spectrum, as the data's are to theirs. */
static int open_battery(calibrator *self, const spoor_study *study, spoor_error *error)
{
    const spoor_fit_settings *fit = &self->settings->fit;
    int status =
        spoor_step_share(fit->steps, "null", fit->number, tally_null, carry_tally, self, error);
    /* With missing calls there are more classes of site than these simulations meet. */
    const spoor_tally *real = study->tally;
    spoor_tally unmet = {.classes = SPOOR_NEW(&self->arena, spoor_tally_class, real->num_classes)};
    for (size_t index = 0; unmet.classes != NULL && index < real->num_classes; index++) {
        const spoor_tally_class class = {real->classes[index].count, real->classes[index].polarised,
                                         1};
        if (spoor_segregates(class.count) &&
            spoor_tally_find(&self->tally, class.count, class.polarised) ==
                self->tally.num_classes) {
            unmet.classes[unmet.num_classes++] = class;
        }
    }
    status = self->arena.failed ? spoor_no_memory(error) : status;
    status = status ? status : spoor_tally_merge(&self->tally, &unmet, error);
    spoor_study simulated = *study;
    simulated.tally = &self->tally;
    return status ? status
                  : spoor_battery_open(&self->battery, self->settings->battery, &simulated, error);
}

static bool lay_out(calibrator *self)
{
    spoor_calibration *result = self->result;
    const spoor_history_fit *fit = &result->fit;
    for (int step = 0; step < NUM_STEPS; step++) {
        self->experiments[step] = spoor_experiment_start(
            self->sample, step == SELECTED_STEP ? &fit->unstructured : &fit->model,
            self->settings->fit.seed, (uint64_t) step);
    }
    const double diversity =
        fmax(fit->observed.diversity[SPOOR_NUM_QUANTILES / 2], fit->observed.snp_density / 20);
    const int num_lessons = spoor_lessons_plan(&self->experiments[SELECTED_STEP], self->judge.kinds,
                                               diversity, self->effort, result->lessons);
    result->num_lessons = (size_t) SPOOR_MAX(num_lessons, 0);
    const size_t null = SPOOR_CLAMP(NULL_GENOMES * self->exposure, LEAST_NULL, MOST_NULL);
    return num_lessons >= 0 &&
           spoor_experiment_add_neutral(&self->experiments[TRAINING_STEP],
                                        (size_t) (TRAINING * self->effort)) &&
           spoor_experiment_add_neutral(&self->experiments[NULL_STEP],
                                        (size_t) ((double) null * self->effort));
}

static int learn_kind(calibrator *self, int kind, spoor_error *error)
{
    const spoor_experiment *selected = &self->experiments[SELECTED_STEP];
    size_t *windows = SPOOR_NEW(&self->arena, size_t, selected->tracks.num_pieces);
    if (windows == NULL) {
        return spoor_no_memory(error);
    }
    size_t count = 0;
    for (size_t index = 0; index < self->result->num_lessons; index++) {
        const spoor_lesson *lesson = &self->result->lessons[index];
        for (size_t piece = 0; lesson->kind == kind && piece < lesson->count; piece++) {
            windows[count++] = spoor_experiment_focus(selected, lesson->first + piece);
        }
    }
    const unsigned kinds = spoor_kindred(kind);
    spoor_judge *judge = &self->judge;
    spoor_weights learned;
    const int status =
        spoor_weights_learn(judge->signals, kinds, &self->features[TRAINING_STEP],
                            &self->features[SELECTED_STEP], windows, count, &learned, error);
    /* A little of the plain score stays, so that a kind with no visible lessons still has one. */
    for (size_t feature = 0; status == SPOOR_OK && feature < SPOOR_MOST_FEATURES; feature++) {
        float *weight = &judge->weights[kind].of_feature[feature];
        *weight = learned.of_feature[feature] + 0.2F * *weight;
    }
    return status;
}

/* True if the selected base of a piece would be called, were it the genome's only one. */
static bool is_detected(const calibrator *self, size_t piece)
{
    enum {
        NEAR = 5
    };
    const spoor_judge *judge = &self->judge;
    const spoor_experiment *selected = &self->experiments[SELECTED_STEP];
    const spoor_piece *windows = &selected->tracks.pieces[piece];
    const size_t focus = spoor_experiment_focus(selected, piece);
    const size_t first = SPOOR_MAX(focus, windows->first + NEAR) - NEAR;
    const size_t end = SPOOR_MIN(focus + NEAR + 1, windows->first + windows->count);
    for (int kind = 0; kind < SPOOR_NUM_KINDS; kind++) {
        for (size_t window = first; (judge->kinds & 1U << kind) && window < end; window++) {
            const float score =
                spoor_score_at(&self->features[SELECTED_STEP], &judge->weights[kind], window);
            if (spoor_bulk_deviation(judge->null_bulk[kind], score) >=
                spoor_judge_threshold(judge, kind, self->settings->fdr, self->exposure)) {
                return true;
            }
        }
    }
    return false;
}

static int train_judge(calibrator *self, spoor_error *error)
{
    spoor_judge *judge = &self->judge;
    int status = SPOOR_OK;
    for (int step = 0; status == SPOOR_OK && step < CONTROL_STEP; step++) {
        status = run_step(self, step, error);
    }
    if (spoor_steps_are_partial(self->settings->battery->steps)) {
        return status;
    }
    if (status == SPOOR_OK && !spoor_scales_of(judge->signals, &self->experiments[NULL_STEP].tracks,
                                               NULL, self->scales)) {
        return spoor_no_memory(error);
    }
    for (int step = 0; status == SPOOR_OK && step < CONTROL_STEP; step++) {
        self->features[step] = spoor_features_of(judge->signals, self->scales,
                                                 &self->experiments[step].tracks, &self->arena);
        status = self->arena.failed ? spoor_no_memory(error) : SPOOR_OK;
    }
    for (int kind = 0; status == SPOOR_OK && kind < SPOOR_NUM_KINDS; kind++) {
        if (judge->kinds & 1U << kind) {
            status = learn_kind(self, kind, error);
            /* Apart from the examples, on which the learned score would look too tame. */
            status = status ? status
                            : spoor_judge_learn_null(judge, kind, &self->features[NULL_STEP],
                                                     &self->result->arena, error);
        }
    }
    judge->calibrated = true;
    for (size_t index = 0; status == SPOOR_OK && index < self->result->num_lessons; index++) {
        const spoor_lesson *lesson = &self->result->lessons[index];
        for (size_t piece = lesson->first; piece < lesson->first + lesson->count; piece++) {
            self->result->power[index] += is_detected(self, piece) / (double) lesson->count;
        }
    }
    return status;
}

static int count_calls(const calibrator *self, const spoor_tracks *tracks, size_t *calls_out,
                       spoor_error *error)
{
    spoor_judgement judgement;
    const int status = spoor_judge_tracks(&self->judge, tracks, &judgement, error);
    if (status == SPOOR_OK) {
        spoor_regions_rank(judgement.regions, judgement.num_regions, 1, self->settings->fdr);
        for (size_t region = 0; region < judgement.num_regions; region++) {
            *calls_out += judgement.regions[region].q_value <= self->settings->fdr;
        }
    }
    spoor_arena_free(&judgement.arena);
    return status;
}

/* Fresh neutral genomes, of the data's size unless that is large, judged as the data are. */
static int run_control(calibrator *self, spoor_error *error)
{
    spoor_calibration *result = self->result;
    spoor_experiment *control = &self->experiments[CONTROL_STEP];
    const double budget = fmax(CONTROL, (double) SPOOR_MIN(self->exposure, MOST_NULL / 4));
    const size_t windows = (size_t) (budget * self->effort);
    const size_t each = SPOOR_MIN(self->exposure, windows);
    size_t first_piece[SPOOR_MOST_CONTROLS + 1] = {0};
    result->num_controls = SPOOR_MIN((windows + each / 2) / each, SPOOR_MOST_CONTROLS);
    for (size_t genome = 0; genome < result->num_controls; genome++) {
        if (!spoor_experiment_add_neutral(control, each)) {
            return spoor_no_memory(error);
        }
        first_piece[genome + 1] = control->tracks.num_pieces;
    }
    spoor_piece *pieces = SPOOR_NEW(&self->arena, spoor_piece, control->tracks.num_pieces);
    int status = pieces == NULL ? spoor_no_memory(error) : run_step(self, CONTROL_STEP, error);
    if (spoor_steps_are_partial(self->settings->battery->steps)) {
        return status;
    }
    for (size_t genome = 0; status == SPOOR_OK && genome < result->num_controls; genome++) {
        const spoor_tracks tracks =
            spoor_tracks_part(&control->tracks, first_piece[genome],
                              first_piece[genome + 1] - first_piece[genome], pieces);
        status = count_calls(self, &tracks, &result->control_calls[genome], error);
    }
    return status;
}

static int calibrate(calibrator *self, const spoor_study *study, spoor_error *error)
{
    spoor_calibration *result = self->result;
    int status = spoor_fit_history(self->sample, &self->settings->fit, &result->fit, error);
    if (status == SPOOR_OK && result->fit.misfit != NULL) {
        char sentence[200];
        snprintf(sentence, sizeof(sentence),
                 "The neutral model does not reproduce the data's %s, so it cannot say what is "
                 "unusual.",
                 result->fit.misfit);
        result->refusal = spoor_arena_copy_text(&result->arena, sentence);
        return result->refusal == NULL ? spoor_no_memory(error) : SPOOR_OK;
    }
    if (status == SPOOR_OK && !lay_out(self)) {
        return spoor_no_memory(error);
    }
    status = status ? status : open_battery(self, study, error);
    if (status == SPOOR_OK && self->battery.signals.count != self->judge.signals->count) {
        result->refusal = "Some of the methods cannot be run on simulations of these data.";
        return SPOOR_OK;
    }
    status = status ? status : train_judge(self, error);
    return status ? status : run_control(self, error);
}

int spoor_calibrate(const spoor_sample *sample, const spoor_study *study,
                    const spoor_tracks *tracks, const spoor_calibration_settings *settings,
                    spoor_judge *judge, spoor_calibration *calibration_out, spoor_error *error)
{
    *calibration_out = (spoor_calibration){0};
    /* Cost grows with the sample, so very large ones simulate less, and extrapolate further. */
    const double thrift = SPOOR_CLAMP(500.0 / study->num_haplotypes, 0.25, 1);
    calibrator self = {.sample = sample,
                       .settings = settings,
                       .result = calibration_out,
                       .exposure = spoor_tracks_exposure(tracks),
                       .effort = settings->effort * thrift,
                       .judge = *judge};
    calibration_out->refusal = objection_to(&self, study);
    const int status = calibration_out->refusal ? SPOOR_OK : calibrate(&self, study, error);
    if (status == SPOOR_OK && calibration_out->refusal == NULL) {
        *judge = self.judge;
    }
    for (int step = 0; step < NUM_STEPS; step++) {
        spoor_experiment_free(&self.experiments[step]);
    }
    spoor_battery_free(&self.battery);
    spoor_tally_free(&self.tally);
    spoor_arena_free(&self.arena);
    return status;
}

void spoor_calibration_free(spoor_calibration *calibration)
{
    spoor_history_fit_free(&calibration->fit);
    spoor_arena_free(&calibration->arena);
}
