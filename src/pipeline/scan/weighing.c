#include "pipeline/scan/weighing.h"

#include "base/numeric.h"

enum {
    PLAIN_STEPS = 8,
    NEWTON_STEPS = 16,
    SWEEPS_PER_STEP = 200,
    MOST_TERMS = SPOOR_MOST_FEATURES + 1
};

/* Strong enough to share weight among signals that are about as good as each other. */
static const double ridge = 4;

/* Term 0 is the intercept, and the others are the features in use. */
typedef struct {
    size_t count;
    size_t feature[MOST_TERMS];
    double weight[MOST_TERMS];
    double gradient[MOST_TERMS];
    double curvature[MOST_TERMS][MOST_TERMS];
} regression;

static void add_example(regression *self, const spoor_features *features, size_t window,
                        double label, double visible_from)
{
    if (!spoor_window_is_scored(features->tracks, window)) {
        return;
    }
    double x[MOST_TERMS] = {1};
    double logit = self->weight[0];
    for (size_t term = 1; term < self->count; term++) {
        x[term] = features->values[window * features->width + self->feature[term]];
        logit += self->weight[term] * x[term];
    }
    const double chance = 1 / (1 + exp(-logit));
    /* Selection that left no trace should not pull the weights towards noise. */
    const double say = chance / (chance + visible_from);
    const double variance = say * chance * (1 - chance);
    for (size_t row = 0; row < self->count; row++) {
        self->gradient[row] += say * (chance - label) * x[row];
        for (size_t column = 0; column < self->count; column++) {
            self->curvature[row][column] += variance * x[row] * x[column];
        }
    }
}

static void start_step(regression *self)
{
    for (size_t row = 0; row < self->count; row++) {
        self->gradient[row] = row == 0 ? 0 : ridge * self->weight[row];
        for (size_t column = 0; column < self->count; column++) {
            self->curvature[row][column] = row != column ? 0 : row == 0 ? 1e-6 : ridge;
        }
    }
}

/* Minimise the local quadratic one term at a time, which makes the bounds easy to keep. */
static void take_step(regression *self, double share)
{
    double change[MOST_TERMS] = {0};
    for (int sweep = 0; sweep < SWEEPS_PER_STEP; sweep++) {
        for (size_t term = 0; term < self->count; term++) {
            double slope = self->gradient[term];
            for (size_t other = 0; other < self->count; other++) {
                slope += self->curvature[term][other] * change[other];
            }
            const double wanted = change[term] - slope / self->curvature[term][term];
            change[term] = term == 0 ? wanted : fmax(wanted, -self->weight[term]);
        }
    }
    for (size_t term = 0; term < self->count; term++) {
        self->weight[term] += share * change[term];
    }
}

int spoor_weights_learn(const spoor_signals *signals, unsigned kinds, const spoor_features *neutral,
                        const spoor_features *selected, const size_t *windows, size_t num_selected,
                        spoor_weights *weights_out, spoor_error *error)
{
    spoor_arena arena = {0};
    regression *self = SPOOR_NEW(&arena, regression, 1);
    if (self == NULL) {
        return spoor_no_memory(error);
    }
    self->count = 1;
    for (size_t feature = 0; feature < neutral->width; feature++) {
        if (signals->kinds[feature / SPOOR_NUM_SPANS] & kinds) {
            self->feature[self->count++] = feature;
        }
    }
    /* From even odds, where curvature is greatest, Newton's steps fall short and never over. */
    for (int step = 0; step < NEWTON_STEPS; step++) {
        start_step(self);
        for (size_t window = 0; window < neutral->tracks->num_windows; window++) {
            add_example(self, neutral, window, 0, 1e-300);
        }
        for (size_t example = 0; example < num_selected; example++) {
            add_example(self, selected, windows[example], 1, step < PLAIN_STEPS ? 1e-300 : 0.1);
        }
        take_step(self, 0.9);
    }
    *weights_out = (spoor_weights){{0}};
    for (size_t term = 1; term < self->count; term++) {
        weights_out->of_feature[self->feature[term]] = (float) self->weight[term];
    }
    spoor_arena_free(&arena);
    return SPOOR_OK;
}
