#include "infer/finemap/posterior.h"

#include <math.h>
#include <stdlib.h>

#include "base/parallel.h"
#include "infer/finemap/networks.h"

enum {
    CAUSES_PER_TASK = 48,
    COARSENING = 4, /* A first grid has cells so many times as wide. */
};

/* A cell of the first grid is hopeless if it and its neighbours score this far below the best. In
 * simulations such cells hold a thousandth of the probability, and in 2 Mb most of the causes. */
static const double hopeless_gap = 8;

/* Scores are divided by this. Without it, 90% intervals of complete sweeps and sets from small
 * samples covered 80 to 85% of msprime's and SLiM's causes. */
static const double temperature = 1.1;

typedef struct {
    const spoor_sweep_stretch *stretch;
    const spoor_causes *causes;
    double *scores;
} scoring;

static int score_some(void *context, size_t task, int worker, spoor_error *error)
{
    (void) worker;
    (void) error;
    const scoring *self = context;
    const size_t first = task * CAUSES_PER_TASK;
    const size_t count = SPOOR_MIN(self->causes->count - first, CAUSES_PER_TASK);
    const float no_rates[SPOOR_CAUSE_INPUTS - SPOOR_CAUSE_FEATURES] = {0};
    float outputs[CAUSES_PER_TASK][SPOOR_CAUSE_OUTPUTS];
    spoor_stretch_run(self->stretch, &spoor_shipped_networks()->choice, no_rates,
                      self->causes->items + first, count, outputs);
    for (size_t row = 0; row < count; row++) {
        self->scores[first + row] = outputs[row][0];
    }
    return SPOOR_OK;
}

/* ln of each cause's odds against the best. */
static int score(spoor_cause_posterior *self, const spoor_causes *causes, double **scores_out,
                 spoor_error *error)
{
    double *scores = *scores_out = SPOOR_NEW(&self->arena, double, causes->count);
    if (scores == NULL) {
        return spoor_no_memory(error);
    }
    const int status =
        spoor_parallel_for((causes->count + CAUSES_PER_TASK - 1) / CAUSES_PER_TASK, score_some,
                           &(scoring){self->stretch, causes, scores}, error);
    double highest = -INFINITY;
    for (size_t index = 0; index < causes->count; index++) {
        highest = fmax(highest, scores[index]);
    }
    for (size_t index = 0; index < causes->count; index++) {
        scores[index] -= highest;
    }
    return status;
}

static int drop_hopeless(spoor_cause_posterior *self, int64_t start, int64_t end,
                         spoor_error *error)
{
    spoor_causes coarse = {0};
    double cell = 0, *scores = NULL;
    const int status = spoor_causes_add_grid(&coarse, start, end,
                                             COARSENING * self->stretch->groups[0].unit, &cell)
                           ? score(self, &coarse, &scores, error)
                           : spoor_no_memory(error);
    size_t kept = 0;
    for (size_t index = 0; status == SPOOR_OK && index < self->causes.count; index++) {
        const spoor_cause cause = self->causes.items[index];
        const size_t own = (size_t) ((cause.position - (double) start + 0.5) / cell);
        const size_t last = SPOOR_MIN((own + 2) * SPOOR_CAUSES_PER_CELL, coarse.count);
        bool has_hope = false;
        for (size_t near = (own - (own > 0)) * SPOOR_CAUSES_PER_CELL; near < last; near++) {
            has_hope |= scores[near] > -hopeless_gap;
        }
        if (has_hope) {
            self->causes.items[kept++] = cause;
            self->num_of_variants += cause.kind == SPOOR_CAUSE_VARIANT;
        }
    }
    self->causes.count = kept;
    free(coarse.items);
    return status;
}

int spoor_cause_posterior_find(const spoor_sweep_stretch *stretch, int64_t start, int64_t end,
                               spoor_cause_posterior *posterior_out, spoor_error *error)
{
    spoor_cause_posterior *self = posterior_out;
    *self = (spoor_cause_posterior){stretch};
    const double unit = stretch->groups[0].unit;
    if (!spoor_causes_add_variants(&self->causes, &stretch->contig, start, end) ||
        !spoor_causes_add_grid(&self->causes, start, end, unit, &self->cell)) {
        return spoor_no_memory(error);
    }
    if (drop_hopeless(self, start, end, error) ||
        score(self, &self->causes, &self->probability, error)) {
        return error->status;
    }
    double sum = 0;
    for (size_t index = 0; index < self->causes.count; index++) {
        const double cells =
            index < self->num_of_variants ? 1 : self->cell / (SPOOR_CAUSE_SPACING * unit);
        sum += self->probability[index] = cells * exp(self->probability[index] / temperature);
    }
    for (size_t index = 0; index < self->causes.count; index++) {
        self->probability[index] /= sum;
    }
    return SPOOR_OK;
}

void spoor_cause_posterior_free(spoor_cause_posterior *posterior)
{
    free(posterior->causes.items);
    spoor_arena_free(&posterior->arena);
}
