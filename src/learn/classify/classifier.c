#include "learn/classify/classifier.h"

#include <string.h>

#include "learn/classify/kind.h"

const char *const spoor_classifier_names[] = {
    "convolutional", "dense",    "logistic",    "linear-svm",     "svm",           "knn",
    "forest",        "boosting", "logistic-l1", "svm-polynomial", "knn-chebyshev", NULL};

const spoor_classifier_kind *const spoor_classifier_kinds[SPOOR_NUM_CLASSIFIERS] = {
    &spoor_network_classifier, &spoor_network_classifier,    &spoor_linear_classifier,
    &spoor_linear_classifier,  &spoor_svm_classifier,        &spoor_neighbours_classifier,
    &spoor_forest_classifier,  &spoor_boosting_classifier,   &spoor_linear_classifier,
    &spoor_svm_classifier,     &spoor_neighbours_classifier,
};

static const char prefix[] = SPOOR_CLASSIFIER_PREFIX;

enum {
    MOST_FEATURES = 1 << 20
};

void spoor_say_nothing(const char *message)
{
    (void) message;
}

void spoor_classifier_put(spoor_archive *archive, const char *name, spoor_matrix matrix)
{
    spoor_archive_put(archive, prefix, name, SPOOR_ARCHIVE_FLOATS, matrix.values,
                      matrix.num_rows * matrix.num_columns);
}

spoor_matrix spoor_classifier_take(spoor_unpacker *from, const char *name, size_t num_columns)
{
    const size_t num_rows = spoor_unpack_length(from, prefix, name) / num_columns;
    const float *values =
        spoor_unpack(from, prefix, name, SPOOR_ARCHIVE_FLOATS, num_rows * num_columns);
    return (spoor_matrix){(float *) values, num_rows, num_columns};
}

/* The kept columns of some features, scaled. */
static spoor_matrix prepare(const spoor_classifier *self, spoor_matrix features, spoor_arena *arena)
{
    const spoor_matrix kept = spoor_matrix_new(features.num_rows, self->num_kept, arena);
    const spoor_matrix scaled = spoor_matrix_new(1, self->scaling.count, arena);
    for (size_t row = 0; !arena->failed && row < features.num_rows; row++) {
        memcpy(scaled.values, spoor_matrix_row(features, row), scaled.num_columns * sizeof(float));
        spoor_scaling_apply(&self->scaling, scaled);
        for (size_t column = 0; column < self->num_kept; column++) {
            spoor_matrix_row(kept, row)[column] = scaled.values[(size_t) self->kept[column]];
        }
    }
    return kept;
}

int spoor_classifier_fit(const spoor_labelled *data, spoor_fitting how, spoor_archive *archive,
                         spoor_error *error)
{
    if (spoor_multiply_prepare(error) != SPOOR_OK) {
        return error->status;
    }
    int status = SPOOR_OK;
    const size_t width = data->features.num_columns;
    how.setting = how.setting > 0 ? how.setting : spoor_classifier_kinds[how.type]->settings[0];
    spoor_arena arena = {0};
    spoor_classifier self = {.scaling = spoor_scaling_fit(data->features, &arena),
                             .num_kept = how.keep > 0 && how.keep < width ? how.keep : width};
    self.kept = spoor_most_informative(data, self.num_kept, &arena);
    spoor_labelled prepared = *data;
    prepared.features = prepare(&self, data->features, &arena);
    prepared.shape = self.num_kept < width ? (spoor_shape){1, self.num_kept} : data->shape;
    if (!arena.failed) {
        spoor_archive_put_text(archive, prefix, "kind", spoor_classifier_names[how.type]);
        spoor_archive_put_number(archive, prefix, "setting", how.setting);
        spoor_archive_put_number(archive, prefix, "features", (double) width);
        spoor_archive_put_number(archive, prefix, "classes", (double) data->num_classes);
        spoor_archive_put(archive, prefix, "kept", SPOOR_ARCHIVE_REALS, self.kept, self.num_kept);
        spoor_scaling_store(&self.scaling, prefix, archive);
        status = spoor_classifier_kinds[how.type]->fit(&prepared, &how, archive, error);
    }
    status = arena.failed || archive->arena.failed ? spoor_no_memory(error) : status;
    spoor_arena_free(&arena);
    return status;
}

int spoor_classifier_open(spoor_classifier *classifier, const spoor_archive *archive,
                          spoor_error *error)
{
    spoor_unpacker from = {archive};
    spoor_classifier *self = classifier;
    *self = (spoor_classifier){
        .num_features = spoor_unpack_count(&from, prefix, "features", MOST_FEATURES),
        .num_classes = spoor_unpack_count(&from, prefix, "classes", SPOOR_MOST_CLASSES),
        .num_kept = spoor_unpack_length(&from, prefix, "kept")};
    self->scaling = spoor_scaling_load(&from, prefix, self->num_features);
    self->kept = spoor_unpack(&from, prefix, "kept", SPOOR_ARCHIVE_REALS, self->num_kept);
    const char *name = spoor_unpack_text(&from, prefix, "kind");
    for (spoor_classifier_type type = 0; type < SPOOR_NUM_CLASSIFIERS; type++) {
        if (strcmp(name, spoor_classifier_names[type]) == 0) {
            self->kind = spoor_classifier_kinds[type];
            self->type = type;
        }
    }
    bool sound = self->kind != NULL && self->num_classes >= 2 && self->num_kept > 0;
    for (size_t column = 0; self->kept != NULL && column < self->num_kept; column++) {
        sound &= self->kept[column] >= 0 && self->kept[column] < (double) self->num_features;
    }
    if (!sound || from.fault[0] != '\0') {
        spoor_unpacker_reject(&from, prefix, "kind");
        return spoor_unpacker_status(&from, error);
    }
    if (spoor_multiply_prepare(error) != SPOOR_OK) {
        return error->status;
    }
    self->state = spoor_arena_alloc(&self->arena, 1, self->kind->state_size);
    const int status =
        self->state == NULL ? spoor_no_memory(error) : self->kind->open(self, &from, error);
    return status ? status : spoor_unpacker_status(&from, error);
}

int spoor_classifier_score(const spoor_classifier *classifier, spoor_matrix features, float *scores,
                           spoor_error *error)
{
    spoor_arena arena = {0};
    const spoor_matrix prepared = prepare(classifier, features, &arena);
    const int status = arena.failed ? spoor_no_memory(error)
                       : features.num_rows == 0
                           ? SPOOR_OK
                           : classifier->kind->score(classifier, prepared, scores, error);
    spoor_arena_free(&arena);
    return status;
}

void spoor_classifier_free(spoor_classifier *classifier)
{
    if (classifier->state != NULL && classifier->kind->release != NULL) {
        classifier->kind->release(classifier->state);
    }
    spoor_arena_free(&classifier->arena);
    *classifier = (spoor_classifier){0};
}
