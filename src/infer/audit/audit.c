#include "infer/audit/audit.h"

#include <string.h>

#include "base/numeric.h"
#include "infer/audit/parts.h"

enum {
    MOST_PREDICTORS = 24
};

typedef struct {
    const spoor_audit_settings *settings;
    uint64_t seed;
    const spoor_steps *steps;
    const spoor_log *log;
    spoor_design design;
    spoor_predictor predictors[MOST_PREDICTORS]; /* The model, if there is one, comes first. */
    size_t num_predictors;
    spoor_class classes[SPOOR_NUM_CLASSES];
    size_t num_classes;
    spoor_audit_results *results;

    /* Of the stress under way. */
    const spoor_stress *stress;
    spoor_design stressed;
    size_t count;
    spoor_truths *truths;
    spoor_prediction *predictions; /* By predictor and example. */
} auditor;

static bool names_stress(const spoor_strings *names, const char *stress)
{
    bool found = false;
    for (size_t index = 0; index < names->count; index++) {
        found |= strcasecmp(names->items[index], stress) == 0;
    }
    return found;
}

int spoor_audit_check(const spoor_audit_settings *settings, spoor_error *error)
{
    for (size_t index = 0; index < settings->stresses.count; index++) {
        const char *name = settings->stresses.items[index];
        bool known = strcasecmp(name, "all") == 0;
        for (size_t stress = 0; spoor_stress_at(stress) != NULL; stress++) {
            known |= strcasecmp(spoor_stress_at(stress)->name, name) == 0;
        }
        if (!known) {
            return spoor_fail(error, SPOOR_ERR_USAGE, "--stress: there is no stress '%s'", name);
        }
    }
    for (size_t index = 0; index < settings->methods.count; index++) {
        if (index + 1 == MOST_PREDICTORS || !spoor_scans_know(settings->methods.items[index])) {
            return spoor_fail(error, SPOOR_ERR_USAGE,
                              "--methods: '%s' is no further method of `scan`",
                              settings->methods.items[index]);
        }
    }
    const bool given = spoor_example_files_given(&settings->files);
    if (settings->model.content == NULL ? given || settings->methods.count == 0
                                        : given && settings->methods.count > 0) {
        return spoor_fail(error, SPOOR_ERR_USAGE,
                          "give --model or --methods; your own examples go with a model alone");
    }
    return SPOOR_OK;
}

/* The model's classifier, if it is one. */
static const spoor_window_classifier *classifier_of(const auditor *self)
{
    const spoor_archive *model = self->settings->model.content;
    return model != NULL &&
                   spoor_model_check_task(model, SPOOR_CLASSIFIER_TASK, &(spoor_error){0}) == 0
               ? self->predictors[0].state
               : NULL;
}

static int open_model(auditor *self, spoor_error *error)
{
    const spoor_file *model = &self->settings->model;
    const char *name = spoor_unpack_text(&(spoor_unpacker){model->content}, "", "task");
    const spoor_learning_task *task = spoor_learning_task_find(name);
    const int status = task == NULL
                           ? spoor_fail(error, SPOOR_ERR_DATA, "there is no task '%s'", name)
                           : task->open_predictor(model->content,
                                                  &self->predictors[self->num_predictors++], error);
    return status ? spoor_fail_within(error, "%s", model->path) : status;
}

static int open_design(auditor *self, const spoor_design_settings *settings, spoor_design *design,
                       const spoor_log *log, spoor_error *error)
{
    const spoor_archive *model = self->settings->model.content;
    return model != NULL ? spoor_design_restore(design, model, settings, log, error)
                         : spoor_design_open(design, settings, self->seed, self->steps, log, error);
}

static int open_methods(auditor *self, spoor_error *error)
{
    const spoor_audit_settings *settings = self->settings;
    const size_t count =
        (size_t) fmax(5 / settings->false_positive_rate, (double) settings->examples);
    int status = SPOOR_OK;
    for (size_t index = 0; status == SPOOR_OK && index < settings->methods.count; index++) {
        spoor_log_progress(self->log, "setting thresholds", index, settings->methods.count);
        status = spoor_method_predictor(&settings->methods.items[index], &self->design, count,
                                        settings->false_positive_rate, self->seed,
                                        &self->predictors[self->num_predictors++], error);
    }
    return status;
}

static int choose_classes(auditor *self, spoor_error *error)
{
    unsigned chosen = 0;
    const int status = spoor_classes_parse(self->settings->classes, &chosen, error);
    for (size_t index = 0; self->settings->classes.count == 0 && index < self->num_predictors;
         index++) {
        for (size_t place = 0; place < self->predictors[index].num_classes; place++) {
            chosen |= 1U << self->predictors[index].classes[place];
        }
    }
    self->num_classes = spoor_classes_list(chosen, self->classes);
    return status;
}

static void record(auditor *self, size_t predictor, spoor_evaluation evaluation)
{
    const spoor_audit_settings *settings = self->settings;
    const size_t first_method = settings->model.content != NULL;
    evaluation.is_classifier = predictor < first_method;
    evaluation.predictor =
        evaluation.is_classifier ? "model" : settings->methods.items[predictor - first_method];
    evaluation.calls = 1 << SPOOR_CLASS_NEUTRAL | 1 << SPOOR_CLASS_SWEEP;
    for (size_t place = 0; evaluation.is_classifier && place < self->predictors[0].num_classes;
         place++) {
        evaluation.calls |= 1U << self->predictors[0].classes[place] | 1 << SPOOR_CALL_UNCERTAIN |
                            1 << SPOOR_CALL_UNLIKE;
    }
    spoor_audit_results_add(self->results, &evaluation);
}

static int predict_example(void *context, spoor_simulation *own, spoor_error *error)
{
    const auditor *self = context;
    const size_t index = own->index;
    const spoor_class class = spoor_stress_is_neutral(self->stress)
                                  ? SPOOR_CLASS_NEUTRAL
                                  : self->classes[index % self->num_classes];
    spoor_example example;
    int status = spoor_example_draw(&self->stressed, class, &own->random, &example, error);
    status = status ? status
                    : spoor_stress_simulate(self->stress, &self->stressed, &example, own, error);
    self->truths[index] = spoor_truths_of(&example, &own->outcome);
    for (size_t number = 0; status == SPOOR_OK && number < self->num_predictors; number++) {
        const spoor_predictor *predictor = &self->predictors[number];
        status = predictor->predict(predictor->state, &example, &own->contig,
                                    &self->predictions[number * self->count + index], error);
    }
    return status;
}

static void carry_example(void *context, const spoor_simulation *own, spoor_parcel *parcel)
{
    const auditor *self = context;
    spoor_truths_carry(&self->truths[own->index], parcel);
    for (size_t number = 0; number < self->num_predictors; number++) {
        spoor_parcel_carry(parcel, &self->predictions[number * self->count + own->index],
                           sizeof(spoor_prediction));
    }
}

/* A stress that cannot be simulated leaves steps undone, and `merge` must meet the cause itself. */
static int run_examples(spoor_replicates run, spoor_error *error)
{
    const int status = spoor_replicates_run(run, error);
    const bool is_merged = run.steps != NULL && run.steps->role == SPOOR_STEPS_MERGE;
    run.steps = NULL;
    return is_merged && spoor_data_are_at_fault(status) ? spoor_replicates_run(run, error) : status;
}

/* Background selection is costly, so it has only neutral examples, and a quarter as many. */
static int run_stress(auditor *self, size_t number, const spoor_design *design, spoor_error *error)
{
    const spoor_stress *stress = self->stress = spoor_stress_at(number);
    const size_t each = (size_t) self->settings->examples;
    self->stressed = *design;
    self->count = stress->has_background            ? (each + 3) / 4
                  : spoor_stress_is_neutral(stress) ? each
                                                    : each * self->num_classes;
    /* The seed is never that of training. */
    const spoor_replicates run = {self->count,      spoor_mix(~self->seed) + number,
                                  predict_example,  self,
                                  .log = self->log, self->steps,
                                  number,           carry_example};
    spoor_arena arena = {0};
    self->truths = SPOOR_NEW(&arena, spoor_truths, self->count);
    self->predictions = SPOOR_NEW(&arena, spoor_prediction, self->count * self->num_predictors);
    spoor_demography history = {0};
    int status = arena.failed ? spoor_no_memory(error)
                              : spoor_stress_apply(stress, &self->stressed, &history, error);
    status = status ? status : run_examples(run, error);
    const bool is_whole = status == SPOOR_OK && !spoor_steps_are_partial(self->steps);
    for (size_t predictor = 0; is_whole && predictor < self->num_predictors; predictor++) {
        record(self, predictor,
               (spoor_evaluation){.stress = stress->name,
                                  .truths = self->truths,
                                  .predictions = self->predictions + predictor * self->count,
                                  .count = self->count,
                                  .is_baseline = number == 0});
    }
    if (spoor_data_are_at_fault(status) && number > 0) {
        spoor_table_note(self->results->tables[SPOOR_AUDIT_SUMMARY], "%s is left out: %s",
                         stress->name, error->message);
        status = SPOOR_OK;
    }
    spoor_demography_free(&history);
    spoor_arena_free(&arena);
    return status;
}

static int run_without_input(auditor *self, size_t number, spoor_error *error)
{
    spoor_design_settings settings = self->settings->design;
    spoor_options_reset((spoor_option_set){spoor_input_options, &settings.input});
    settings.input.paths.count = 0;
    spoor_design design;
    int status = open_design(self, &settings, &design, NULL, error);
    status = status ? status : run_stress(self, number, &design, error);
    spoor_design_free(&design);
    return status;
}

static int run_stresses(auditor *self, spoor_error *error)
{
    const spoor_strings *names = &self->settings->stresses;
    const bool has_model = self->settings->model.content != NULL;
    const bool all = names_stress(names, "all") || (names->count == 0 && has_model);
    int status = SPOOR_OK;
    for (size_t number = 0; status == SPOOR_OK && spoor_stress_at(number) != NULL; number++) {
        const spoor_stress *stress = spoor_stress_at(number);
        if (!all && !names_stress(names, stress->name) && !(names->count == 0 && number == 0)) {
            continue;
        }
        if (!stress->lacks_input) {
            status = run_stress(self, number, &self->design, error);
        } else if (has_model && self->design.is_real) {
            status = run_without_input(self, number, error);
        }
    }
    return status;
}

static int audit_by_simulation(auditor *self, bool in_full, spoor_error *error)
{
    const spoor_window_classifier *classifier = classifier_of(self);
    if (classifier != NULL && !classifier->has_layout) {
        return spoor_fail(error, SPOOR_ERR_UNSUITED,
                          "the model was trained on a table of features that spoor cannot compute; "
                          "test it with --feature-table");
    }
    int status = open_design(self, &self->settings->design, &self->design, self->log, error);
    status = status ? status : open_methods(self, error);
    status = status ? status : choose_classes(self, error);
    status = status ? status : run_stresses(self, error);
    if (status == SPOOR_OK && in_full && classifier != NULL && self->design.is_real) {
        status = spoor_audit_data(classifier, &self->design, self->seed, self->results, error);
    }
    return status;
}

static int audit_on_files(auditor *self, spoor_error *error)
{
    const spoor_audit_settings *settings = self->settings;
    const spoor_window_classifier *classifier = classifier_of(self);
    if (classifier == NULL) {
        return spoor_fail(error, SPOOR_ERR_USAGE,
                          "only a classifier is tested on your own examples");
    }
    spoor_training_set set = {0};
    spoor_arena arena = {0};
    for (size_t feature = 0; feature < classifier->features.count; feature++) {
        arena.failed |= spoor_names_add(&set.features, classifier->features.items[feature]) < 0;
    }
    int status =
        spoor_training_set_read(&set, &settings->files, &settings->design.input,
                                classifier->has_layout ? &classifier->layout : NULL, error);
    const size_t count = set.rows.num_rows;
    spoor_classification *classifications = SPOOR_NEW(&arena, spoor_classification, count);
    spoor_prediction *predictions = SPOOR_NEW(&arena, spoor_prediction, count);
    status = status || !arena.failed ? status : spoor_no_memory(error);
    status = status ? status
                    : spoor_window_classifier_predict(classifier, set.rows, classifications, error);
    for (size_t row = 0; status == SPOOR_OK && row < count; row++) {
        predictions[row] = classifications[row].prediction;
    }
    if (status == SPOOR_OK) {
        record(
            self, 0,
            (spoor_evaluation){NULL, "given", set.truths, predictions, count, .is_baseline = true});
    }
    spoor_arena_free(&arena);
    spoor_training_set_free(&set);
    return status;
}

int spoor_audit_run(const spoor_audit_settings *settings, uint64_t seed, const spoor_steps *steps,
                    const spoor_log *log, bool in_full, spoor_audit_results *results,
                    spoor_error *error)
{
    auditor self = {settings, seed, steps, log, .results = results};
    int status = spoor_audit_results_start(results, error);
    status = status || settings->model.content == NULL ? status : open_model(&self, error);
    if (status == SPOOR_OK) {
        status = spoor_example_files_given(&settings->files)
                     ? audit_on_files(&self, error)
                     : audit_by_simulation(&self, in_full, error);
    }
    for (size_t index = 0; index < self.num_predictors; index++) {
        if (self.predictors[index].release != NULL) {
            self.predictors[index].release(self.predictors[index].state);
        }
    }
    spoor_design_free(&self.design);
    return status || !results->arena.failed ? status : spoor_no_memory(error);
}
