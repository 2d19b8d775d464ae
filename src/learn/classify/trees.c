/* Random forests and boosted trees, by XGBoost. The setting is the trees' greatest depth. One
 * thread serves each model, so that its sums are always taken in one order. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <xgboost/c_api.h>

#include "base/on_demand.h"
#include "learn/classify/kind.h"

#define XGBOOST_FUNCTIONS(EACH)        \
    EACH(XGBGetLastError)              \
    EACH(XGBoosterCreate)              \
    EACH(XGBoosterFree)                \
    EACH(XGBoosterLoadModelFromBuffer) \
    EACH(XGBoosterPredict)             \
    EACH(XGBoosterSaveModelToBuffer)   \
    EACH(XGBoosterSetParam)            \
    EACH(XGBoosterUpdateOneIter)       \
    EACH(XGDMatrixCreateFromMat_omp)   \
    EACH(XGDMatrixFree)                \
    EACH(XGDMatrixSetFloatInfo)
SPOOR_ON_DEMAND(xgboost, XGBOOST_FUNCTIONS)

static int xgboost_failure(spoor_error *error)
{
    return spoor_fail(error, SPOOR_ERR_DATA, "XGBoost: %.*s",
                      (int) strcspn(xgboost.XGBGetLastError(), "\n"), xgboost.XGBGetLastError());
}

static int set_number(BoosterHandle booster, const char *name, double number)
{
    char text[32];
    snprintf(text, sizeof(text), "%.10g", number);
    return xgboost.XGBoosterSetParam(booster, name, text);
}

/* A forest is one round of many deep trees, each on a share of the examples. */
static int configure(BoosterHandle booster, const spoor_labelled *data, const spoor_fitting *how)
{
    const bool forest = how->type == SPOOR_FOREST;
    const double width = (double) data->features.num_columns;
    const struct {
        const char *name;
        double value;
    } numbers[] = {
        {"verbosity", 0},
        {"nthread", 1},
        {"seed", (double) (how->seed % INT32_MAX)},
        {"num_class", (double) data->num_classes},
        {"max_depth", ceil(how->setting)},
        {"max_bin", 64},
        {"num_parallel_tree", forest ? 100 : 1},
        {"eta", forest ? 1 : 0.1},
        {"lambda", forest ? 1e-5 : 1},
        {"min_child_weight", forest ? 0 : 1},
        {"subsample", forest ? 0.632 : 0.8},
        {"colsample_bynode", forest ? 1 / sqrt(width) : 0.3},
    };
    int failed = xgboost.XGBoosterSetParam(booster, "objective", "multi:softprob") ||
                 xgboost.XGBoosterSetParam(booster, "tree_method", "hist");
    for (size_t index = 0; !failed && index < SPOOR_COUNT(numbers); index++) {
        failed = set_number(booster, numbers[index].name, numbers[index].value);
    }
    return failed;
}

static int make_matrix(spoor_matrix features, DMatrixHandle *matrix_out)
{
    return xgboost.XGDMatrixCreateFromMat_omp(features.values, features.num_rows,
                                              features.num_columns, NAN, matrix_out, 1);
}

static int fit(const spoor_labelled *data, const spoor_fitting *how, spoor_archive *archive,
               spoor_error *error)
{
    if (load_xgboost(error) != SPOOR_OK) {
        return error->status;
    }
    const size_t count = data->features.num_rows;
    float *labels = calloc(count, sizeof(float));
    if (labels == NULL) {
        return spoor_no_memory(error);
    }
    for (size_t row = 0; row < count; row++) {
        labels[row] = data->labels[row];
    }
    DMatrixHandle matrix = NULL;
    BoosterHandle booster = NULL;
    int failed = make_matrix(data->features, &matrix) ||
                 xgboost.XGDMatrixSetFloatInfo(matrix, "label", labels, count) ||
                 xgboost.XGBoosterCreate(&matrix, 1, &booster) || configure(booster, data, how);
    const int rounds = how->type == SPOOR_FOREST ? 1 : 150;
    for (int round = 0; !failed && round < rounds; round++) {
        spoor_log_progress(how->log, "training", (size_t) round, (size_t) rounds);
        failed = xgboost.XGBoosterUpdateOneIter(booster, round, matrix);
    }
    bst_ulong size = 0;
    const char *bytes = NULL;
    failed = failed ||
             xgboost.XGBoosterSaveModelToBuffer(booster, "{\"format\": \"ubj\"}", &size, &bytes);
    const int status = failed ? xgboost_failure(error) : SPOOR_OK;
    if (!failed) {
        spoor_archive_put(archive, SPOOR_CLASSIFIER_PREFIX, "trees", SPOOR_ARCHIVE_TEXT, bytes,
                          size);
    }
    xgboost.XGBoosterFree(booster);
    xgboost.XGDMatrixFree(matrix);
    free(labels);
    return status;
}

static int open_trees(const spoor_classifier *self, spoor_unpacker *from, spoor_error *error)
{
    if (load_xgboost(error) != SPOOR_OK) {
        return error->status;
    }
    BoosterHandle *booster = self->state;
    const size_t size = spoor_unpack_length(from, SPOOR_CLASSIFIER_PREFIX, "trees");
    const char *bytes = spoor_unpack_text(from, SPOOR_CLASSIFIER_PREFIX, "trees");
    const bool failed = *bytes == '\0' || xgboost.XGBoosterCreate(NULL, 0, booster) ||
                        xgboost.XGBoosterLoadModelFromBuffer(*booster, bytes, size) ||
                        set_number(*booster, "nthread", 1);
    if (failed) {
        spoor_unpacker_reject(from, SPOOR_CLASSIFIER_PREFIX, "trees");
    }
    return spoor_unpacker_status(from, error);
}

static int score(const spoor_classifier *self, spoor_matrix features, float *scores,
                 spoor_error *error)
{
    const size_t wanted = features.num_rows * self->num_classes;
    const int raw_margins = 1;
    DMatrixHandle matrix = NULL;
    bst_ulong count = 0;
    const float *margins = NULL;
    const bool failed = make_matrix(features, &matrix) ||
                        xgboost.XGBoosterPredict(*(BoosterHandle *) self->state, matrix,
                                                 raw_margins, 0, 0, &count, &margins) ||
                        count != wanted;
    const int status = failed ? xgboost_failure(error) : SPOOR_OK;
    if (!failed) {
        memcpy(scores, margins, wanted * sizeof(float));
    }
    xgboost.XGDMatrixFree(matrix);
    return status;
}

static void release(void *state)
{
    BoosterHandle booster = *(BoosterHandle *) state;
    if (booster != NULL) {
        xgboost.XGBoosterFree(booster);
    }
}

const spoor_classifier_kind spoor_forest_classifier = {{16, 6, 10}, fit,   sizeof(BoosterHandle),
                                                       open_trees,  score, release};
const spoor_classifier_kind spoor_boosting_classifier = {{4, 2, 6},  fit,   sizeof(BoosterHandle),
                                                         open_trees, score, release};
