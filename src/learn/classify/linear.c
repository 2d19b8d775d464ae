/* Logistic regression and the linear SVM, each class against the rest, by LIBLINEAR. The setting
 * is C, the inverse strength of the penalty. */
#include <stdlib.h>

#include <linear.h>

#include "base/on_demand.h"
#include "learn/classify/kind.h"

#define LINEAR_FUNCTIONS(EACH)      \
    EACH(free_and_destroy_model)    \
    EACH(get_decfun_bias)           \
    EACH(get_decfun_coef)           \
    EACH(set_print_string_function) \
    EACH(train)
SPOOR_ON_DEMAND(linear, LINEAR_FUNCTIONS)

static struct problem pose(const spoor_labelled *data, spoor_arena *arena)
{
    const size_t count = data->features.num_rows;
    const size_t width = data->features.num_columns;
    const struct problem problem = {(int) count, (int) width + 1, SPOOR_NEW(arena, double, count),
                                    SPOOR_NEW(arena, struct feature_node *, count), 1};
    struct feature_node *node = SPOOR_NEW(arena, struct feature_node, count * (width + 2));
    for (size_t row = 0; !arena->failed && row < count; row++) {
        problem.y[row] = data->labels[row];
        problem.x[row] = node;
        for (size_t column = 0; column <= width; column++) {
            const double value = column < width ? spoor_matrix_row(data->features, row)[column] : 1;
            *node++ = (struct feature_node){(int) column + 1, value};
        }
        (node++)->index = -1;
    }
    return problem;
}

/* The solver for L1 shuffles with rand(). It gets a state of its own, so that a fit is the same
 * each time and the caller's numbers are left alone. */
static struct model *train_alone(const struct problem *problem, const struct parameter *parameter)
{
    struct model *model = NULL;
#pragma omp critical(liblinear_rand)
    {
        int32_t state[32];
        char *usual = initstate(1, (char *) state, sizeof(state));
        model = linear.train(problem, parameter);
        setstate(usual);
    }
    return model;
}

static int fit(const spoor_labelled *data, const spoor_fitting *how, spoor_archive *archive,
               spoor_error *error)
{
    /* LIBLINEAR would load OpenBLAS itself, with a thread and a buffer for each core. */
    if (spoor_multiply_prepare(error) || load_linear(error)) {
        return error->status;
    }
    spoor_arena arena = {0};
    const struct problem problem = pose(data, &arena);
    const spoor_matrix weights = spoor_matrix_new((size_t) problem.n, data->num_classes, &arena);
    const bool is_l1 = how->type == SPOOR_LOGISTIC_L1;
    const struct parameter parameter = {is_l1                         ? L1R_LR
                                        : how->type == SPOOR_LOGISTIC ? L2R_LR
                                                                      : L2R_L2LOSS_SVC,
                                        .eps = 1e-3, .C = how->setting};
    linear.set_print_string_function(spoor_say_nothing);
    struct model *model =
        arena.failed ? NULL : (is_l1 ? train_alone : linear.train)(&problem, &parameter);
    const int status = model == NULL ? spoor_no_memory(error) : SPOOR_OK;
    for (int place = 0; model != NULL && place < model->nr_class; place++) {
        for (int input = 0; input < problem.n; input++) {
            spoor_matrix_row(weights, (size_t) input)[model->label[place]] =
                (float) (input + 1 < problem.n ? linear.get_decfun_coef(model, input + 1, place)
                                               : linear.get_decfun_bias(model, place));
        }
    }
    if (model != NULL) {
        spoor_classifier_put(archive, "weights", weights);
        linear.free_and_destroy_model(&model);
    }
    spoor_arena_free(&arena);
    return status;
}

static int open_weights(const spoor_classifier *self, spoor_unpacker *from, spoor_error *error)
{
    (void) error;
    *(const float **) self->state =
        spoor_unpack(from, SPOOR_CLASSIFIER_PREFIX, "weights", SPOOR_ARCHIVE_FLOATS,
                     (self->num_kept + 1) * self->num_classes);
    return SPOOR_OK;
}

static int score(const spoor_classifier *self, spoor_matrix features, float *scores,
                 spoor_error *error)
{
    (void) error;
    for (size_t row = 0; row < features.num_rows; row++) {
        spoor_affine_forward(
            *(const float **) self->state, spoor_matrix_rows(features, row, 1),
            (spoor_matrix){scores + row * self->num_classes, 1, self->num_classes});
    }
    return SPOOR_OK;
}

const spoor_classifier_kind spoor_linear_classifier = {
    {0.1, 0.01, 1}, fit, sizeof(const float *), open_weights, score};
