/* Classifiers of several kinds behind one interface. Fitting scales the features, chooses among
 * them and writes everything to an archive, from which a classifier is then opened. */
#pragma once

#include "base/log.h"
#include "learn/network/layer.h"

enum {
    SPOOR_MOST_CLASSES = 16
};

typedef struct {
    spoor_matrix features;
    const uint8_t *labels;
    size_t num_classes;
    /* Of a row. If it has several steps, their order reversed is an example of the same class. */
    spoor_shape shape;
} spoor_labelled;

typedef enum {
    SPOOR_CONVOLUTIONAL,
    SPOOR_DENSE,
    SPOOR_LOGISTIC,
    SPOOR_LINEAR_SVM,
    SPOOR_SVM,
    SPOOR_NEIGHBOURS,
    SPOOR_FOREST,
    SPOOR_BOOSTING,
    /* Variants, which tuning also tries in place of their usual kinds. */
    SPOOR_LOGISTIC_L1,
    SPOOR_POLYNOMIAL_SVM,
    SPOOR_CHEBYSHEV_NEIGHBOURS,
    SPOOR_NUM_CLASSIFIERS
} spoor_classifier_type;

extern const char *const spoor_classifier_names[SPOOR_NUM_CLASSIFIERS + 1];

typedef struct {
    spoor_classifier_type type;
    size_t keep;    /* So many features, by mutual information with the class; 0 for all. */
    double setting; /* The kind's one hyperparameter; 0 for its usual value. */
    bool tunes;     /* Choose those two, and any variant, first; see cross_validation.h. */
    size_t epochs;  /* For networks; 0 for the usual. */
    uint64_t seed;
    const spoor_log *log;
} spoor_fitting;

typedef struct {
    const struct spoor_classifier_kind *kind;
    spoor_classifier_type type;
    size_t num_features, num_classes;
    spoor_scaling scaling;
    const double *kept; /* The numbers of the features that it looks at. */
    size_t num_kept;
    void *state;
    spoor_arena arena;
} spoor_classifier;

/* Every class needs an example. */
int spoor_classifier_fit(const spoor_labelled *data, spoor_fitting how, spoor_archive *archive,
                         spoor_error *error);

/* Borrows `archive`. Free the classifier even if this fails. */
int spoor_classifier_open(spoor_classifier *classifier, const spoor_archive *archive,
                          spoor_error *error);

/* A row of scores for each example: like logits, but not calibrated. Columns beyond the
 * features are ignored. Thread-safe. */
int spoor_classifier_score(const spoor_classifier *classifier, spoor_matrix features, float *scores,
                           spoor_error *error);

void spoor_classifier_free(spoor_classifier *classifier);

static inline size_t spoor_highest_at(const float *values, size_t count)
{
    size_t best = 0;
    for (size_t index = 1; index < count; index++) {
        best = values[index] > values[best] ? index : best;
    }
    return best;
}
