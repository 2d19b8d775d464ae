/* The task "classifier": where a classifier's examples come from, and how `audit` runs it. */
#include <stdlib.h>

#include "infer/classifier/window_classifier.h"

enum {
    USUAL_EXAMPLES =
        2000 /* Of each class. More are more accurate, and take longer in proportion. */
};

#define FIELD(name) offsetof(spoor_window_classifier_settings, name)

const spoor_option spoor_window_classifier_options[] = {
    {"classes", SPOOR_OPTION_LIST, FIELD(classes), "LIST", NULL,
     "two (neutral, sweep), five (the default: neutral, hard, soft, linked_hard, linked_soft), any "
     "of those names, partial or balancing"},
    {"features", SPOOR_OPTION_LIST, FIELD(features), "LIST", NULL,
     "full (the default), shic, diploshic, sfselect, evolboosting, classic, or methods such as "
     "clr,nsl"},
    {"classifier", SPOOR_OPTION_CHOICE, FIELD(classifier), "KIND", NULL,
     "What learns (default: convolutional, or dense for unordered features)",
     .choices = spoor_classifier_names},
    {"keep", SPOOR_OPTION_INTEGER, FIELD(keep), "N", NULL,
     "Use only so many features, by their mutual information with the class", .low = 1,
     .high = 1e6},
    {"tune", SPOOR_OPTION_FLAG, FIELD(tune), NULL, NULL,
     "Choose the classifier's penalty, kernel, distance, k or depth, and the number of features, "
     "by cross-validation"},
    {"folds", SPOOR_OPTION_INTEGER, FIELD(folds), "N", NULL,
     "Also report the accuracy of cross-validation, with any tuning nested within it", .low = 2,
     .high = 10},
    {"false-positive-rate", SPOOR_OPTION_REAL, FIELD(false_positive_rate), "F", "0.01",
     "The most neutral windows that may be called sweeps", .low = 1e-4, .high = 0.5},
    {"files", SPOOR_OPTION_GROUP, FIELD(files), .group = spoor_example_file_options},
    {"save-examples", SPOOR_OPTION_OUTPUT, FIELD(examples_path), "FILE", NULL,
     "Write each example's class, drawn values and features"},
    {0},
};

/* Neutral is always among them. */
static int choose_classes(spoor_strings names, spoor_class *classes, size_t *count_out,
                          spoor_error *error)
{
    const char *five = "five";
    unsigned chosen = 1 << SPOOR_CLASS_NEUTRAL;
    const int status =
        spoor_classes_parse(names.count > 0 ? names : (spoor_strings){&five, 1}, &chosen, error);
    if (status != SPOOR_OK) {
        return status;
    }
    if (chosen == 1 || (chosen & 1 << SPOOR_CLASS_SWEEP &&
                        chosen & (1 << SPOOR_CLASS_HARD | 1 << SPOOR_CLASS_SOFT))) {
        return spoor_fail(error, SPOOR_ERR_USAGE,
                          "--classes needs a class beside neutral, and sweep stands for hard and "
                          "soft together");
    }
    *count_out = spoor_classes_list(chosen, classes);
    return SPOOR_OK;
}

typedef struct {
    spoor_design design;
    spoor_layout layout; /* Has no window if the examples are a user's table of anything. */
    spoor_training_set set;
    size_t num_controls;
} training_data;

static int simulate(training_data *self, const spoor_training *training, spoor_archive *model,
                    spoor_error *error)
{
    const spoor_window_classifier_settings *settings = training->settings;
    const spoor_design *design = &self->design;
    spoor_class classes[SPOOR_NUM_CLASSES];
    size_t num_classes = 0;
    int status = choose_classes(settings->classes, classes, &num_classes, error);
    status = status ? status
                    : spoor_design_open(&self->design, training->design, training->seed,
                                        training->steps, training->log, error);
    status = status ? status
                    : spoor_layout_open(&self->layout, settings->features, design->sample.window,
                                        design->flanks, spoor_design_study(design), design,
                                        training->seed, error);
    if (status != SPOOR_OK) {
        return status;
    }
    spoor_design_store(design, model);
    const size_t each = training->examples > 0 ? (size_t) training->examples : USUAL_EXAMPLES;
    spoor_replicates run = {each * num_classes, spoor_mix(training->seed), .log = training->log,
                            training->steps};
    status = spoor_training_set_simulate(&self->set, &self->layout, design, classes, num_classes,
                                         run, error);
    /* Enough neutral examples that a few of them lie beyond the threshold. */
    self->num_controls = (size_t) fmax(2 / settings->false_positive_rate, 0.3 * (double) each);
    run.count = self->num_controls;
    run.seed++;
    return status ? status
                  : spoor_training_set_simulate(&self->set, &self->layout, design, classes, 1, run,
                                                error);
}

/* The layout of users' own examples. A table has one only if its features are named. */
static int lay_out_files(training_data *self, const spoor_training *training, spoor_error *error)
{
    const spoor_window_classifier_settings *settings = training->settings;
    const spoor_design_settings *design = training->design;
    const size_t flanks = design->flanks < 0 ? SPOOR_USUAL_FLANKS : (size_t) design->flanks;
    spoor_study study = spoor_design_stated_study(design);
    int64_t window = design->window;
    int status = SPOOR_OK;
    if (design->input.paths.count > 0 || settings->classes.count > 0 || training->examples > 0) {
        status = spoor_fail(error, SPOOR_ERR_USAGE,
                            "your own examples take the place of input, --classes and --examples");
    } else if (settings->files.simulations.count > 0) {
        int64_t length = 0;
        status = spoor_simulations_peek(&settings->files, &design->input, &study, &length, error);
        study.phased &= !design->unphased;
        study.polarised &= !design->unpolarised;
        window = window > 0 ? window : length / (int64_t) (2 * flanks + 1);
    } else if (settings->features.count == 0) {
        return SPOOR_OK;
    }
    if (status == SPOOR_OK && (window < 2 || study.num_haplotypes == 0)) {
        status = spoor_fail(error, SPOOR_ERR_USAGE,
                            "give the examples' --length or, with a table, --window and --samples");
    }
    return status ? status
                  : spoor_layout_open(&self->layout, settings->features, window, flanks, study,
                                      NULL, 0, error);
}

static int train(const spoor_training *training, spoor_archive *model, spoor_table **report_out,
                 spoor_error *error)
{
    const spoor_window_classifier_settings *settings = training->settings;
    const bool own_examples = spoor_example_files_given(&settings->files);
    training_data self = {0};
    int status = spoor_layout_check(settings->features, error);
    status = status         ? status
             : own_examples ? lay_out_files(&self, training, error)
                            : simulate(&self, training, model, error);
    const spoor_layout *layout = self.layout.window > 0 ? &self.layout : NULL;
    if (status == SPOOR_OK && layout != NULL) {
        spoor_layout_store(layout, model);
        status = spoor_layout_name_features(layout, &self.set.features) ? SPOOR_OK
                                                                        : spoor_no_memory(error);
    }
    if (status == SPOOR_OK && own_examples) {
        status = spoor_training_set_read(&self.set, &settings->files, &training->design->input,
                                         layout, error);
    }
    if (status == SPOOR_OK && !spoor_steps_are_partial(training->steps)) {
        const spoor_shape shape =
            layout ? layout->shape : (spoor_shape){1, self.set.features.count};
        spoor_training_set classed = self.set;
        classed.rows.num_rows -= self.num_controls;
        if (settings->examples_path != NULL) {
            status =
                spoor_training_set_write(&classed, shape.channels, settings->examples_path, error);
        }
        status = status ? status
                        : spoor_window_classifier_fit(&self.set, shape, self.num_controls, training,
                                                      model, report_out, error);
    }
    spoor_training_set_free(&self.set);
    spoor_layout_free(&self.layout);
    spoor_design_free(&self.design);
    return status;
}

static int predict(const void *state, const spoor_example *example, const spoor_contig *contig,
                   spoor_prediction *prediction_out, spoor_error *error)
{
    const spoor_window_classifier *classifier = state;
    const spoor_layout *layout = &classifier->layout;
    spoor_arena arena = {0};
    const spoor_matrix row = spoor_matrix_new(1, spoor_layout_width(layout), &arena);
    spoor_classification classification = {.prediction.p_sweep = NAN};
    int status = arena.failed
                     ? spoor_no_memory(error)
                     : spoor_layout_describe(layout, contig, example->middle / layout->window, 1,
                                             row.values, error);
    if (status == SPOOR_OK && spoor_layout_row_is_usable(layout, row.values)) {
        status = spoor_window_classifier_predict(classifier, row, &classification, error);
    }
    *prediction_out = classification.prediction;
    spoor_arena_free(&arena);
    return status;
}

static void release(void *classifier)
{
    spoor_window_classifier_free(classifier);
    free(classifier);
}

static int open_predictor(const spoor_archive *model, spoor_predictor *predictor_out,
                          spoor_error *error)
{
    spoor_window_classifier *classifier = malloc(sizeof(*classifier));
    if (classifier == NULL) {
        return spoor_no_memory(error);
    }
    const int status = spoor_window_classifier_open(classifier, model, error);
    if (status != SPOOR_OK) {
        release(classifier);
        return status;
    }
    *predictor_out = (spoor_predictor){.predict = predict, .release = release, .state = classifier};
    for (; predictor_out->num_classes < classifier->num_classes; predictor_out->num_classes++) {
        predictor_out->classes[predictor_out->num_classes] =
            classifier->classes[predictor_out->num_classes];
    }
    return SPOOR_OK;
}

const spoor_learning_task spoor_classifier_task = {SPOOR_CLASSIFIER_TASK, train, open_predictor};
