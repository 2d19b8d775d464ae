#include "infer/null/calibration.h"

#include <stdio.h>

#include "base/numeric.h"
#include "model/serialise.h"
#include "model/totals.h"

/* In windows, at an effort of 1. The detector's null needs only some dozens of middling peaks, but
 * grows with a large genome, whose threshold lies further beyond them. */
enum {
    DETECTOR_NULL = 20000,
    MOST_GROWTH = 4,
    COMPARISON_NULL = 60000,
    MOST_BACKGROUND = 2000,
    LEAST_NULL = 16000,
    MOST_NULL = 60000,
    NULL_GENOMES = 5,
    LEAST_HAPLOTYPES = 8,
    LEAST_BINS = 400, /* The detector's; its training genomes were seldom smaller. */
};

/* Finding nothing means nothing unless this share of the plainest sweeps would be found. */
static const double least_power = 0.2;

/* Fixed differences are common if this share of neutral windows has one: one in every 4 Mb of a
 * human genome. The second share is plain in a short trial, which saves simulating the null. */
static const double most_fixed = 0.005, most_fixed_in_trial = 0.02;

static const char too_far_apart[] =
    "Neutral simulations often give fixed differences between these samples, so selection cannot "
    "stand out. Sample more individuals, scan more of the genome, or compare closer populations.";

enum {
    BACKGROUND_STEP,
    SELECTED_STEP,
    NULL_STEP,
    NUM_STEPS
};

typedef struct {
    const spoor_sample *sample;
    const spoor_calibration_settings *settings;
    spoor_calibration *result;
    const spoor_calibrated *tests;
    size_t num_tests, test;
    spoor_experiment experiments[NUM_STEPS];
    spoor_background backgrounds[SPOOR_MOST_DETECTED]; /* The null's own, for the detector. */
    spoor_sfs sfs;                                     /* Or its spectrum and methods. */
    spoor_battery battery;
    bool often_fixes; /* By a trial. */
    spoor_arena arena;
} calibrator;

static const char *objection_to(const calibrator *self, const spoor_study *study)
{
    const spoor_calibration_settings *settings = self->settings;
    if (settings->background != NULL && settings->background->num_bins < LEAST_BINS) {
        return "There is too little genome here to tell what is normal in it; scan enough for two "
               "haplotypes to differ at 1,400 sites, such as 3 Mb of human sequence or 5,000 SNPs "
               "of an array.";
    }
    if (settings->background == NULL &&
        settings->bases < SPOOR_LEAST_BACKGROUND * (double) self->sample->window) {
        return "There is too little genome here to tell what is normal in it; scan 250 windows or "
               "more.";
    }
    if (spoor_contig_haplotypes(self->sample->contigs) < LEAST_HAPLOTYPES) {
        return "Fewer than eight unrelated haplotypes are too few to show a sweep; sample more, or "
               "join close populations.";
    }
    if (study->pseudo_haploid && !settings->fit.knows_recombination) {
        return "Pseudo-haploid calls do not show the rate of recombination; give --map or "
               "--recombination-rate.";
    }
    if (study->kind == SPOOR_ALLELE_COUNTS && !settings->fit.knows_recombination) {
        return "Allele counts do not show the rate of recombination; give --map or "
               "--recombination-rate.";
    }
    return NULL;
}

static int sfs_null(void *context, spoor_error *error)
{
    calibrator *self = context;
    return spoor_experiment_sfs(&self->experiments[BACKGROUND_STEP], &self->sfs, error);
}

static void carry_sfs(void *context, spoor_parcel *parcel)
{
    spoor_sfs_carry(&((calibrator *) context)->sfs, parcel);
}

/* The null's methods are tuned to the null's own spectrum, as the data's are to theirs. With reads
 * they keep the data's priors, from which the null's history came. */
static int open_battery(calibrator *self, const spoor_study *study, spoor_error *error)
{
    if (spoor_has_reads(study->kind)) {
        return spoor_battery_open(&self->battery, self->settings->battery, study, error);
    }
    const spoor_fit_settings *fit = &self->settings->fit;
    int status =
        spoor_step_share(fit->steps, "null", fit->number, sfs_null, carry_sfs, self, error);
    /* With missing calls there are more classes of site than these simulations meet. */
    const spoor_sfs *real = study->sfs;
    spoor_sfs unmet = {.classes = SPOOR_NEW(&self->arena, spoor_sfs_class, real->num_classes)};
    for (size_t index = 0; unmet.classes != NULL && index < real->num_classes; index++) {
        const spoor_sfs_class class = {real->classes[index].count, real->classes[index].polarised,
                                       1};
        if (spoor_segregates(class.count) &&
            spoor_sfs_find(&self->sfs, class.count, class.polarised) == self->sfs.num_classes) {
            unmet.classes[unmet.num_classes++] = class;
        }
    }
    status = self->arena.failed ? spoor_no_memory(error) : status;
    status = status ? status : spoor_sfs_merge(&self->sfs, &unmet, error);
    spoor_study simulated = *study;
    simulated.sfs = &self->sfs;
    return status ? status
                  : spoor_battery_open(&self->battery, self->settings->battery, &simulated, error);
}

static size_t num_backgrounds(const spoor_calibration_settings *settings)
{
    return settings->comparison != NULL ? settings->comparison->num_detected
                                        : settings->background != NULL;
}

typedef struct {
    double windows, fixed; /* Those that were scored, and those of them with a fixed difference. */
} fixed_trial;

/* This needs no detector, and has no runner's steps, as all shards share it. */
static int add_to_trial(const calibrator *self, spoor_experiment *experiment, fixed_trial *trial,
                        spoor_error *error)
{
    const spoor_axes *axes = &self->settings->comparison->axes;
    const spoor_contig_source source = spoor_experiment_source(experiment, 0, NULL);
    if (spoor_comparison_run(&(spoor_comparison){*axes}, &(spoor_runner){0}, &source,
                             &experiment->tracks, error)) {
        return error->status;
    }
    const double windows = (double) spoor_tracks_exposure(&experiment->tracks);
    trial->windows += windows;
    trial->fixed += windows * spoor_fixed_difference_share(axes, &experiment->tracks);
    return SPOOR_OK;
}

/* By two deviations of a Poisson count. */
static bool plainly_fixes(fixed_trial trial)
{
    const double allowed = most_fixed * trial.windows;
    return trial.fixed > allowed + 2 * sqrt(allowed);
}

/* The null is long, and of no use if fixed differences are common. So the trial is doubled for as
 * long as that is likely but not plain, up to a quarter of the null. */
static int try_fixed_differences(calibrator *self, spoor_error *error)
{
    fixed_trial trial = {0};
    int status = add_to_trial(self, &self->experiments[BACKGROUND_STEP], &trial, error);
    self->often_fixes = trial.fixed > most_fixed_in_trial * trial.windows;
    const double most_windows = (double) self->experiments[NULL_STEP].tracks.num_windows / 4;
    for (uint64_t round = 0;
         status == SPOOR_OK && !self->often_fixes && trial.fixed > most_fixed * trial.windows &&
         2 * trial.windows <= most_windows;
         round++) {
        spoor_experiment more = spoor_experiment_start(self->sample, &self->result->fit.model,
                                                       self->settings->fit.seed, NUM_STEPS + round);
        status = spoor_experiment_add_neutral(&more, (size_t) ceil(trial.windows))
                     ? add_to_trial(self, &more, &trial, error)
                     : spoor_no_memory(error);
        self->often_fixes = plainly_fixes(trial);
        spoor_experiment_free(&more);
    }
    return status;
}

static int measure_backgrounds(void *context, spoor_error *error)
{
    calibrator *self = context;
    const spoor_calibration_settings *settings = self->settings;
    int status = SPOOR_OK;
    for (size_t panel = 0; status == SPOOR_OK && panel < num_backgrounds(settings); panel++) {
        const spoor_background *real = settings->comparison != NULL
                                           ? settings->comparison->detected[panel].backgrounds
                                           : settings->background;
        status = spoor_experiment_background(&self->experiments[BACKGROUND_STEP], panel,
                                             real->binning, &self->backgrounds[panel], error);
    }
    return status || settings->comparison == NULL ? status : try_fixed_differences(self, error);
}

static void carry_backgrounds(void *context, spoor_parcel *parcel)
{
    calibrator *self = context;
    spoor_parcel_carry(parcel, self->backgrounds,
                       num_backgrounds(self->settings) * sizeof(spoor_background));
    spoor_parcel_carry(parcel, &self->often_fixes, sizeof(self->often_fixes));
}

/* A window costs more to simulate and to score, the larger the sample and the more crossovers it
 * has, so such data simulate less. */
static double thrift_of(const calibrator *self)
{
    const spoor_neutral_model *model = &self->result->fit.model;
    const double haplotypes = (double) spoor_contig_haplotypes(self->sample->contigs);
    const double ratio =
        model->recombination_factor * self->sample->recombination_rate / model->mutation_rate;
    const double by_sample = self->settings->background != NULL   ? sqrt(50 / haplotypes)
                             : self->settings->comparison != NULL ? sqrt(200 / haplotypes)
                                                                  : 500 / haplotypes;
    return fmax(fmin(by_sample, 1) / (0.9 + ratio / 8), 0.2);
}

static double detector_null_windows(const calibrator *self, double data_windows)
{
    const double least = DETECTOR_NULL * 2.5 * (double) self->settings->background->binning.width /
                         (double) self->sample->window;
    return SPOOR_CLAMP(data_windows / thrift_of(self), least, MOST_GROWTH * least);
}

/* Only the null follows --seed. What goes before it is fixed, so that the seed moves little. */
static bool lay_out(calibrator *self)
{
    const spoor_calibration_settings *settings = self->settings;
    const spoor_history_fit *fit = &self->result->fit;
    for (int step = 0; step < NUM_STEPS; step++) {
        self->experiments[step] = spoor_experiment_start(
            self->sample, step == SELECTED_STEP ? &fit->unstructured : &fit->model,
            step == NULL_STEP ? settings->seed : settings->fit.seed, (uint64_t) step);
    }
    const double windows = settings->bases / (double) self->sample->window;
    const double effort = settings->effort * thrift_of(self);
    const spoor_background *background = settings->background;
    const double null = background != NULL ? detector_null_windows(self, windows)
                        : settings->comparison != NULL
                            ? COMPARISON_NULL
                            : SPOOR_CLAMP(NULL_GENOMES * windows, LEAST_NULL, MOST_NULL);
    const double diversity =
        fmax(fit->observed.diversity[SPOOR_NUM_QUANTILES / 2], fit->observed.snp_density / 20);
    return spoor_power_plan(&self->experiments[SELECTED_STEP],
                            background != NULL ? ~0U : spoor_signals_kinds(settings->signals),
                            diversity, effort, &self->result->power) &&
           spoor_experiment_add_neutral(
               &self->experiments[BACKGROUND_STEP],
               (size_t) fmin(windows, MOST_BACKGROUND * fmin(effort, 1))) &&
           spoor_experiment_add_neutral(&self->experiments[NULL_STEP], (size_t) (null * effort));
}

static int survey(calibrator *self, int step, const char *stage, spoor_error *error)
{
    const spoor_calibration_settings *settings = self->settings;
    spoor_experiment *experiment = &self->experiments[step];
    const spoor_contig_source source = spoor_experiment_source(
        experiment, (uint64_t) (step + 1) << 32 | settings->fit.number, stage);
    self->result->simulated_bases +=
        (int64_t) experiment->tracks.num_windows * self->sample->window;
    if (source.count == 0) {
        return SPOOR_OK;
    }
    if (settings->comparison != NULL) {
        spoor_comparison simulated = *settings->comparison;
        simulated.spools = NULL;
        for (size_t panel = 0; panel < simulated.num_detected; panel++) {
            simulated.detected[panel] = (spoor_detected_population){&self->backgrounds[panel]};
        }
        return spoor_comparison_run(&simulated, &settings->battery->runner, &source,
                                    &experiment->tracks, error);
    }
    return settings->background != NULL
               ? spoor_detection_run(self->backgrounds, NULL, NULL, &source, settings->battery,
                                     &experiment->tracks, error)
               : spoor_battery_run(&self->battery, &source, &experiment->tracks, error);
}

/* Signals are scaled by the bulk of `bulk`, which may be `tracks`. */
static spoor_scores score(calibrator *self, const spoor_tracks *tracks, const spoor_tracks *bulk)
{
    const spoor_calibration_settings *settings = self->settings;
    if (settings->comparison != NULL) {
        return spoor_differentiation_of(settings->comparison, self->test, tracks, NULL,
                                        &self->arena)
            .scores;
    }
    return settings->background != NULL
               ? spoor_scores_of_detector(tracks, &self->arena)
               : spoor_scores_of_signals(settings->signals, tracks, bulk, &self->arena);
}

static spoor_peak_tail anchor(calibrator *self, spoor_peak_tail null, const spoor_scores *scores)
{
    const spoor_peak_tail own = spoor_tail_fit(scores, &self->arena);
    if (self->arena.failed) {
        return null;
    }
    null = spoor_tail_anchor(null, &own);
    return self->result->fit.misfit != NULL ? spoor_tail_from_own(null, &own) : null;
}

static size_t count_calls(calibrator *self, const spoor_tracks *tracks, spoor_peak_tail null)
{
    const spoor_scores scores = score(self, tracks, tracks);
    size_t count = 0;
    spoor_region *regions = NULL;
    if (!self->arena.failed) {
        null = anchor(self, null, &scores);
        regions = spoor_regions_find(&scores, &null, &self->arena, &count);
    }
    size_t calls = 0;
    if (count > 0) {
        spoor_regions_give_q_values(regions, count);
    }
    while (calls < count && regions[calls].q_value <= self->settings->fdr) {
        calls++;
    }
    return calls;
}

/* The null, cut into genomes of the data's size if it has as much, and judged as the data are. */
static void run_control(calibrator *self, spoor_peak_tail null)
{
    spoor_calibration *result = self->tests[self->test].calibration;
    const spoor_tracks *tracks = &self->experiments[NULL_STEP].tracks;
    spoor_piece *pieces = SPOOR_NEW(&self->arena, spoor_piece, tracks->num_pieces);
    const size_t wanted =
        (size_t) SPOOR_CLAMP(null.bases / self->settings->bases, 1, SPOOR_MOST_CONTROLS);
    const size_t each = SPOOR_MAX(tracks->num_pieces / wanted, 1);
    for (size_t first = 0;
         !self->arena.failed && first + each <= tracks->num_pieces && result->num_controls < wanted;
         first += each) {
        const spoor_tracks genome = spoor_tracks_part(tracks, first, each, pieces);
        result->control_calls[result->num_controls++] = count_calls(self, &genome, null);
    }
}

static void measure_power(calibrator *self)
{
    spoor_calibration *result = self->result;
    const spoor_experiment *selected = &self->experiments[SELECTED_STEP];
    const spoor_scores scores =
        score(self, &selected->tracks, &self->experiments[NULL_STEP].tracks);
    if (self->arena.failed) {
        return;
    }
    spoor_power_measure(
        selected, scores.highest,
        spoor_tail_height(&result->null, self->settings->fdr / self->settings->bases),
        &result->power);
    result->lacks_power = true;
    for (size_t cell = 0; cell < result->power.count; cell++) {
        result->lacks_power &= result->power.cells[cell].power < least_power;
    }
}

static int conclude(void *context, spoor_error *error)
{
    calibrator *self = context;
    const spoor_comparison *comparison = self->settings->comparison;
    const spoor_tracks *neutral = &self->experiments[NULL_STEP].tracks;
    if (comparison != NULL &&
        spoor_fixed_difference_share(&comparison->axes, neutral) > most_fixed) {
        self->result->refusal = too_far_apart;
        return SPOOR_OK;
    }
    for (self->test = 0; self->test < self->num_tests; self->test++) {
        spoor_calibration *result = self->tests[self->test].calibration;
        const spoor_scores scores = score(self, neutral, neutral);
        spoor_peak_tail null =
            self->arena.failed ? (spoor_peak_tail){0} : spoor_tail_fit(&scores, &result->arena);
        /* Without haplotypes the detector mistakes more of a bottleneck's marks for sweeps, so its
         * usual decay is only a bound. */
        if (self->sample->contigs->data.kind == SPOOR_POOLED_READS) {
            null.scale = fmax(null.scale, null.measured_scale);
        }
        if (self->arena.failed || result->arena.failed) {
            return spoor_no_memory(error);
        }
        run_control(self, null);
        result->null = anchor(self, null, self->tests[self->test].scores);
    }
    if (self->result->power.count > 0) {
        measure_power(self);
    }
    return self->arena.failed ? spoor_no_memory(error) : SPOOR_OK;
}

static int decline_misfit(calibrator *self, spoor_error *error)
{
    const spoor_biology_settings *biology = self->settings->fit.biology;
    char sentence[300];
    snprintf(sentence, sizeof(sentence),
             "The neutral model does not reproduce the data's %s, so it cannot say what is "
             "unusual; %s.",
             self->result->fit.misfit,
             spoor_biology_states_history(biology)
                 ? "leave out --demes and --ne, and one will be fitted"
                 : "scan any groups of details/samples.tsv apart, or state a history with --demes");
    self->result->refusal = spoor_arena_copy_text(&self->result->arena, sentence);
    return self->result->refusal == NULL ? spoor_no_memory(error) : SPOOR_OK;
}

static int calibrate(calibrator *self, const spoor_study *study, spoor_error *error)
{
    const spoor_calibration_settings *settings = self->settings;
    spoor_calibration *result = self->result;
    if (spoor_fit_history(self->sample, &settings->fit, &result->fit, error)) {
        return error->status;
    }
    /* Other tails are much alike in any species, so they can do with a poor fit. */
    const bool by_signals = settings->background == NULL && settings->comparison == NULL;
    if (result->fit.misfit != NULL &&
        (by_signals || spoor_biology_states_history(settings->fit.biology))) {
        return decline_misfit(self, error);
    }
    int status = !lay_out(self) ? spoor_no_memory(error)
                 : by_signals
                     ? open_battery(self, study, error)
                     : spoor_step_share(settings->fit.steps, "null", settings->fit.number,
                                        measure_backgrounds, carry_backgrounds, self, error);
    if (status == SPOOR_OK && by_signals &&
        self->battery.signals.count != settings->signals->count) {
        result->refusal = "Some of the methods cannot be run on simulations of these data; leave "
                          "them out of --methods.";
        return SPOOR_OK;
    }
    if (status == SPOOR_OK && self->often_fixes) {
        result->refusal = too_far_apart;
        return SPOOR_OK;
    }
    status = status ? status : survey(self, NULL_STEP, "simulating the null", error);
    status = status ? status : survey(self, SELECTED_STEP, "simulating selection", error);
    return status ? status : spoor_step_conclude(settings->fit.steps, conclude, self, error);
}

int spoor_calibrate(const spoor_sample *sample, const spoor_study *study,
                    const spoor_calibration_settings *settings, const spoor_calibrated *tests,
                    size_t num_tests, spoor_error *error)
{
    calibrator self = {sample, settings, tests[0].calibration, tests, num_tests};
    self.result->refusal = objection_to(&self, study);
    const int status = self.result->refusal ? SPOOR_OK : calibrate(&self, study, error);
    for (size_t test = 1; test < num_tests; test++) {
        tests[test].calibration->refusal = self.result->refusal;
    }
    for (int step = 0; step < NUM_STEPS; step++) {
        spoor_experiment_free(&self.experiments[step]);
    }
    spoor_battery_free(&self.battery);
    spoor_sfs_free(&self.sfs);
    spoor_arena_free(&self.arena);
    return status;
}

void spoor_calibration_free(spoor_calibration *calibration)
{
    spoor_history_fit_free(&calibration->fit);
    spoor_arena_free(&calibration->arena);
}
