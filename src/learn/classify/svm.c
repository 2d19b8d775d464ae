/* The support vector machine by LIBSVM. For d features its kernel is exp(-|x - y|^2 / d), or
 * (1 + x.y / d)^3. The setting is C. Each pair of classes has a decision function, and a class's
 * score is its lowest. */
#include <stdlib.h>

#include <libsvm/svm.h>

#include "base/on_demand.h"
#include "learn/classify/kind.h"
#include "learn/nearest.h"

#define SVM_FUNCTIONS(EACH)             \
    EACH(svm_free_and_destroy_model)    \
    EACH(svm_set_print_string_function) \
    EACH(svm_train)
SPOOR_ON_DEMAND(svm, SVM_FUNCTIONS)

typedef struct {
    spoor_matrix vectors;
    /* A column for each ordered pair of classes: a weight for each vector, and then the bias. */
    const float *pair_weights;
} machine;

static struct svm_problem pose(const spoor_labelled *data, spoor_arena *arena)
{
    const size_t count = data->features.num_rows;
    const size_t width = data->features.num_columns;
    const struct svm_problem problem = {(int) count, SPOOR_NEW(arena, double, count),
                                        SPOOR_NEW(arena, struct svm_node *, count)};
    struct svm_node *node = SPOOR_NEW(arena, struct svm_node, count * (width + 1));
    for (size_t row = 0; !arena->failed && row < count; row++) {
        problem.y[row] = data->labels[row];
        problem.x[row] = node;
        for (size_t column = 0; column < width; column++) {
            *node++ =
                (struct svm_node){(int) column, spoor_matrix_row(data->features, row)[column]};
        }
        (node++)->index = -1;
    }
    return problem;
}

static void enter(const struct svm_model *model, int first, int second, double value, float *row)
{
    row[model->label[first] * model->nr_class + model->label[second]] = (float) value;
    row[model->label[second] * model->nr_class + model->label[first]] = (float) -value;
}

/* LIBSVM lists the vectors by class, each with a coefficient for every other class. */
static void tabulate_pair_weights(const struct svm_model *model, spoor_matrix pair_weights)
{
    for (int own = 0, vector = 0, pair = 0; own < model->nr_class; own++) {
        for (const int end = vector + model->nSV[own]; vector < end; vector++) {
            float *row = spoor_matrix_row(pair_weights, (size_t) vector);
            for (int other = 0; other < own; other++) {
                enter(model, other, own, model->sv_coef[other][vector], row);
            }
            for (int other = own + 1; other < model->nr_class; other++) {
                enter(model, own, other, model->sv_coef[other - 1][vector], row);
            }
        }
        for (int other = own + 1; other < model->nr_class; other++) {
            enter(model, own, other, -model->rho[pair++],
                  spoor_matrix_row(pair_weights, (size_t) model->l));
        }
    }
}

static int fit(const spoor_labelled *data, const spoor_fitting *how, spoor_archive *archive,
               spoor_error *error)
{
    if (load_svm(error) != SPOOR_OK) {
        return error->status;
    }
    spoor_arena arena = {0};
    const struct svm_problem problem = pose(data, &arena);
    const struct svm_parameter parameter = {C_SVC,
                                            how->type == SPOOR_SVM ? RBF : POLY,
                                            .degree = 3,
                                            .coef0 = 1,
                                            .gamma = 1 / (double) data->features.num_columns,
                                            .cache_size = 200,
                                            .eps = 1e-3,
                                            .C = how->setting,
                                            .shrinking = 1};
    svm.svm_set_print_string_function(spoor_say_nothing);
    struct svm_model *model = arena.failed ? NULL : svm.svm_train(&problem, &parameter);
    const size_t count = model == NULL ? 0 : (size_t) model->l;
    size_t *rows = SPOOR_NEW(&arena, size_t, count);
    for (size_t vector = 0; !arena.failed && vector < count; vector++) {
        rows[vector] = (size_t) model->sv_indices[vector] - 1;
    }
    const spoor_matrix vectors = spoor_matrix_pick(data->features, rows, count, &arena);
    const spoor_matrix pair_weights =
        spoor_matrix_new(count + 1, data->num_classes * data->num_classes, &arena);
    const int status = model == NULL || arena.failed ? spoor_no_memory(error) : SPOOR_OK;
    if (status == SPOOR_OK) {
        tabulate_pair_weights(model, pair_weights);
        spoor_classifier_put(archive, "vectors", vectors);
        spoor_classifier_put(archive, "duels", pair_weights);
    }
    svm.svm_free_and_destroy_model(&model);
    spoor_arena_free(&arena);
    return status;
}

static int open_machine(const spoor_classifier *self, spoor_unpacker *from, spoor_error *error)
{
    (void) error;
    machine *state = self->state;
    state->vectors = spoor_classifier_take(from, "vectors", self->num_kept);
    state->pair_weights =
        spoor_unpack(from, SPOOR_CLASSIFIER_PREFIX, "duels", SPOOR_ARCHIVE_FLOATS,
                     (state->vectors.num_rows + 1) * self->num_classes * self->num_classes);
    return SPOOR_OK;
}

static int score(const spoor_classifier *self, spoor_matrix features, float *scores,
                 spoor_error *error)
{
    const machine *state = self->state;
    const size_t count = state->vectors.num_rows;
    const size_t classes = self->num_classes;
    float *similarity = calloc(count + 1, sizeof(float));
    if (similarity == NULL) {
        return spoor_no_memory(error);
    }
    for (size_t row = 0; row < features.num_rows; row++) {
        const bool is_gaussian = self->type == SPOOR_SVM;
        (is_gaussian ? SPOOR_KERNEL(spoor_squared_distances) : SPOOR_KERNEL(spoor_inner_products))(
            state->vectors, spoor_matrix_row(features, row), similarity);
        for (size_t vector = 0; vector < count; vector++) {
            const float mean = similarity[vector] / (float) self->num_kept;
            similarity[vector] = is_gaussian ? expf(-mean) : (1 + mean) * (1 + mean) * (1 + mean);
        }
        float results[SPOOR_MOST_CLASSES * SPOOR_MOST_CLASSES];
        spoor_affine_forward(state->pair_weights, (spoor_matrix){similarity, 1, count},
                             (spoor_matrix){results, 1, classes * classes});
        for (size_t own = 0; own < classes; own++, scores++) {
            *scores = INFINITY;
            for (size_t other = 0; other < classes; other++) {
                *scores = other == own ? *scores : fminf(*scores, results[own * classes + other]);
            }
        }
    }
    free(similarity);
    return SPOOR_OK;
}

const spoor_classifier_kind spoor_svm_classifier = {
    {1, 0.3, 5}, fit, sizeof(machine), open_machine, score};
