#include "learn/classify/cross_validation.h"

#include <stdatomic.h>

#include "base/parallel.h"
#include "learn/classify/kind.h"

enum {
    /* Each setting is fitted so many times. More folds choose more surely, and cost time. */
    INNER_FOLDS = 3
};

spoor_labelled spoor_labelled_pick(const spoor_labelled *data, const size_t *rows, size_t count,
                                   spoor_arena *arena)
{
    spoor_labelled picked = *data;
    uint8_t *labels = SPOOR_NEW(arena, uint8_t, count);
    picked.features = spoor_matrix_pick(data->features, rows, count, arena);
    for (size_t row = 0; !arena->failed && row < count; row++) {
        labels[row] = data->labels[rows[row]];
    }
    picked.labels = labels;
    return picked;
}

void spoor_labelled_split(const spoor_labelled *data, size_t fold, size_t num_folds,
                          spoor_labelled *rest_out, spoor_labelled *fold_out, spoor_arena *arena)
{
    const size_t count = data->features.num_rows;
    size_t *rows[2] = {SPOOR_NEW(arena, size_t, count), SPOOR_NEW(arena, size_t, count)};
    size_t sizes[2] = {0};
    size_t dealt[SPOOR_MOST_CLASSES] = {0};
    for (size_t row = 0; !arena->failed && row < count; row++) {
        const bool in_fold = dealt[data->labels[row]]++ % num_folds == fold;
        rows[in_fold][sizes[in_fold]++] = row;
    }
    *rest_out = spoor_labelled_pick(data, rows[0], sizes[0], arena);
    *fold_out = spoor_labelled_pick(data, rows[1], sizes[1], arena);
}

typedef struct {
    const spoor_labelled *data;
    spoor_fitting how;
    size_t num_folds;
    atomic_size_t right;
} validation;

static int test_fold(void *context, size_t fold, int worker, spoor_error *error)
{
    (void) worker;
    validation *self = context;
    spoor_arena arena = {0};
    spoor_labelled rest;
    spoor_labelled test;
    spoor_labelled_split(self->data, fold, self->num_folds, &rest, &test, &arena);
    const spoor_matrix scores = spoor_matrix_new(test.features.num_rows, test.num_classes, &arena);
    spoor_archive archive = {0};
    spoor_classifier classifier = {0};
    int status = arena.failed ? spoor_no_memory(error)
                              : spoor_classifier_tune_and_fit(&rest, self->how, &archive, error);
    status = status ? status : spoor_classifier_open(&classifier, &archive, error);
    status =
        status ? status : spoor_classifier_score(&classifier, test.features, scores.values, error);
    for (size_t row = 0; status == SPOOR_OK && row < scores.num_rows; row++) {
        self->right +=
            spoor_highest_at(spoor_matrix_row(scores, row), test.num_classes) == test.labels[row];
    }
    spoor_classifier_free(&classifier);
    spoor_archive_free(&archive);
    spoor_arena_free(&arena);
    return status;
}

int spoor_cross_validate(const spoor_labelled *data, spoor_fitting how, size_t num_folds,
                         double *accuracy_out, spoor_error *error)
{
    how.log = NULL;
    validation self = {data, how, num_folds};
    const int status = spoor_parallel_for(num_folds, test_fold, &self, error);
    *accuracy_out = (double) self.right / (double) data->features.num_rows;
    return status;
}

/* The kind itself if it has none. */
static spoor_classifier_type variant_of(spoor_classifier_type type)
{
    return type == SPOOR_LOGISTIC     ? SPOOR_LOGISTIC_L1
           : type == SPOOR_SVM        ? SPOOR_POLYNOMIAL_SVM
           : type == SPOOR_NEIGHBOURS ? SPOOR_CHEBYSHEV_NEIGHBOURS
                                      : type;
}

/* Try each setting with all, a half and a quarter of the features, and then all that for any
 * variant. Ties go to the earlier. */
static int tune(const spoor_labelled *data, spoor_fitting *how, spoor_error *error)
{
    const size_t num_sizes = how->keep > 0 || how->type == SPOOR_CONVOLUTIONAL ? 1 : 3;
    const size_t each = num_sizes * SPOOR_NUM_SETTINGS;
    const spoor_classifier_type types[] = {how->type, variant_of(how->type)};
    spoor_fitting trial = *how;
    trial.tunes = false;
    trial.log = NULL;
    double best = -1;
    int status = SPOOR_OK;
    for (size_t index = 0; status == SPOOR_OK && index < (types[0] == types[1] ? 1 : 2) * each;
         index++) {
        trial.type = types[index / each];
        trial.setting = spoor_classifier_kinds[trial.type]->settings[index % SPOOR_NUM_SETTINGS];
        if (num_sizes > 1) {
            trial.keep =
                (data->features.num_columns - 1) / (1U << index % each / SPOOR_NUM_SETTINGS) + 1;
        }
        double accuracy = 0;
        status = spoor_cross_validate(data, trial, INNER_FOLDS, &accuracy, error);
        if (accuracy > best) {
            best = accuracy;
            how->type = trial.type;
            how->setting = trial.setting;
            how->keep = trial.keep;
        }
    }
    return status;
}

int spoor_classifier_tune_and_fit(const spoor_labelled *data, spoor_fitting how,
                                  spoor_archive *archive, spoor_error *error)
{
    const int status = how.tunes ? tune(data, &how, error) : SPOOR_OK;
    if (status == SPOOR_OK && how.tunes) {
        spoor_log_note(how.log, "tuning chose %s, with a setting of %g and %zu features",
                       spoor_classifier_names[how.type], how.setting,
                       how.keep > 0 ? how.keep : data->features.num_columns);
    }
    return status ? status : spoor_classifier_fit(data, how, archive, error);
}
