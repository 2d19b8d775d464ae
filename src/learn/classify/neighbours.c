/* The vote of the k nearest examples, by Euclid's distance or Chebyshev's. The setting is k. */
#include <gsl/gsl_sort_float.h>

#include "learn/classify/kind.h"
#include "learn/nearest.h"

typedef struct {
    spoor_matrix examples;
    const uint8_t *labels;
    size_t num_neighbours;
} neighbours;

static int fit(const spoor_labelled *data, const spoor_fitting *how, spoor_archive *archive,
               spoor_error *error)
{
    (void) error;
    const size_t count = data->features.num_rows;
    spoor_classifier_put(archive, "examples", data->features);
    spoor_archive_put(archive, SPOOR_CLASSIFIER_PREFIX, "labels", SPOOR_ARCHIVE_TEXT, data->labels,
                      count);
    spoor_archive_put_number(archive, SPOOR_CLASSIFIER_PREFIX, "voters",
                             fmin(ceil(how->setting), (double) count));
    return SPOOR_OK;
}

static int open_neighbours(const spoor_classifier *self, spoor_unpacker *from, spoor_error *error)
{
    (void) error;
    neighbours *state = self->state;
    state->examples = spoor_classifier_take(from, "examples", self->num_kept);
    const size_t count = state->examples.num_rows;
    state->labels =
        spoor_unpack(from, SPOOR_CLASSIFIER_PREFIX, "labels", SPOOR_ARCHIVE_TEXT, count);
    state->num_neighbours = spoor_unpack_count(from, SPOOR_CLASSIFIER_PREFIX, "voters", count);
    return SPOOR_OK;
}

static int score(const spoor_classifier *self, spoor_matrix features, float *scores,
                 spoor_error *error)
{
    const neighbours *state = self->state;
    spoor_arena arena = {0};
    float *distances = SPOOR_NEW(&arena, float, state->examples.num_rows);
    size_t *nearest = SPOOR_NEW(&arena, size_t, state->num_neighbours);
    const int status = arena.failed ? spoor_no_memory(error) : SPOOR_OK;
    for (size_t row = 0; status == SPOOR_OK && row < features.num_rows; row++) {
        (self->type == SPOOR_NEIGHBOURS ? SPOOR_KERNEL(spoor_squared_distances)
                                        : SPOOR_KERNEL(spoor_chebyshev_distances))(
            state->examples, spoor_matrix_row(features, row), distances);
        gsl_sort_float_smallest_index(nearest, state->num_neighbours, distances, 1,
                                      state->examples.num_rows);
        float votes[UINT8_MAX + 1] = {0};
        for (size_t voter = 0; voter < state->num_neighbours; voter++) {
            votes[state->labels[nearest[voter]]]++;
        }
        for (size_t label = 0; label < self->num_classes; label++) {
            *scores++ = logf(votes[label] + 0.5F);
        }
    }
    spoor_arena_free(&arena);
    return status;
}

const spoor_classifier_kind spoor_neighbours_classifier = {
    {35, 11, 101}, fit, sizeof(neighbours), open_neighbours, score};
