#include "methods/series/path.h"

#include <math.h>
#include <string.h>

#include "base/eigen.h"

enum {
    DRAWN_STEPS = 40 /* Over the span, if the nodes allow. */
};

#define LEAST_CHANCE 1e-30
#define LEAST_SHARE 1e-120

typedef struct {
    const spoor_transition_tile *arrival; /* NULL at a replicate's first step. */
    double *weights;                      /* Of its samples. */
    double *later;                        /* The chance of the replicate's later ones. */
} hidden_step;

typedef struct {
    const spoor_series_hmm *hmm;
    size_t size;   /* Nodes. */
    size_t *parts; /* By gap, as are the tiles. */
    spoor_transition_tile *tiles;
    spoor_path_step *steps;
    hidden_step *hidden;
    size_t count;
    spoor_arena *arena;
} smoother;

static void normalise(double *values, size_t size)
{
    double total = 0;
    for (size_t node = 0; node < size; node++) {
        total += values[node];
    }
    for (size_t node = 0; node < size; node++) {
        values[node] = values[node] / total + LEAST_SHARE;
    }
}

/* Multiply by the matrix, or going forwards by its transpose, after weighing `from`. */
static void carry(const spoor_transition_tile *tiles, size_t size, bool forwards,
                  const double *from, const double *weights, double *to)
{
    memset(to, 0, size * sizeof(double));
    for (size_t node = 0; node < size; node++) {
        const spoor_transition_tile *tile = &tiles[node / SPOOR_TILE_ROWS];
        for (size_t column = 0; column < tile->width; column++) {
            const size_t source = forwards ? node : tile->first + column;
            to[forwards ? tile->first + column : node] +=
                tile->chances[column][node % SPOOR_TILE_ROWS] * from[source] * weights[source];
        }
    }
    normalise(to, size);
}

static bool fill_transitions(smoother *self, double s)
{
    const spoor_series_hmm *hmm = self->hmm;
    const spoor_series_timeline *timeline = hmm->timeline;
    const double step =
        fmax(timeline->span / DRAWN_STEPS, spoor_shortest_step(&hmm->plan.population, &hmm->nodes));
    bool filled = true;
    for (size_t gap = 0; filled && gap < timeline->num_gaps; gap++) {
        self->parts[gap] = (size_t) fmax(floor(timeline->gaps[gap] / step), 1);
        filled = spoor_transitions_fill(
            &hmm->plan.population, &hmm->nodes, s, timeline->gaps[gap] / (double) self->parts[gap],
            LEAST_CHANCE, self->arena, self->tiles + gap * self->size / SPOOR_TILE_ROWS);
    }
    return filled;
}

static void add_step(smoother *self, double time, uint32_t replicate,
                     const spoor_transition_tile *arrival)
{
    hidden_step *hidden = &self->hidden[self->count];
    *hidden = (hidden_step){arrival, SPOOR_NEW(self->arena, double, self->size),
                            SPOOR_NEW(self->arena, double, self->size)};
    for (size_t node = 0; !self->arena->failed && node < self->size; node++) {
        hidden->weights[node] = hidden->later[node] = 1;
    }
    self->steps[self->count++] = (spoor_path_step){time, replicate};
}

static void lay_steps(smoother *self, const spoor_series_block *block, size_t lane)
{
    const spoor_series_timeline *timeline = self->hmm->timeline;
    spoor_snp_lanes *weights = SPOOR_NEW(self->arena, spoor_snp_lanes, self->size);
    for (size_t index = 0; !self->arena->failed && index < timeline->num_points; index++) {
        const spoor_time_point *point = &timeline->points[index];
        const double gap = point->gap < 0 ? 0 : timeline->gaps[point->gap];
        if (spoor_point_starts_replicate(timeline, index)) {
            add_step(self, point->time - gap, point->replicate, NULL);
        }
        for (size_t left = point->gap < 0 ? 0 : self->parts[point->gap]; left-- > 0;) {
            add_step(self, point->time - gap * (double) left / (double) self->parts[point->gap],
                     point->replicate,
                     self->tiles + (size_t) point->gap * self->size / SPOOR_TILE_ROWS);
        }
        spoor_snp_lanes offset = {0};
        SPOOR_KERNEL(spoor_series_weigh)(self->hmm, block, index, weights, offset);
        for (size_t node = 0; !self->arena->failed && node < self->size; node++) {
            self->hidden[self->count - 1].weights[node] = weights[node][lane];
        }
        self->steps[self->count - 1].derived = block->derived[index][lane];
        self->steps[self->count - 1].called = block->called[index][lane];
    }
}

/* Each node's chance is spread evenly over the angles nearest to it. */
static double quantile(const spoor_frequency_nodes *nodes, const double *chances, double share)
{
    size_t node = 0;
    for (; node + 1 < nodes->count && share > chances[node]; node++) {
        share -= chances[node];
    }
    const bool is_end = node == 0 || node + 1 == nodes->count;
    return pow(sin(((double) node + (is_end ? 0 : share / chances[node] - 0.5)) * nodes->spacing),
               2);
}

/* The prior, times what the other replicates say of a start that they share. */
static void weigh_start(const smoother *self, size_t own, double *start_out)
{
    memcpy(start_out, self->hmm->prior, self->size * sizeof(double));
    for (size_t step = 0; self->hmm->timeline->shares_start && step < self->count; step++) {
        const hidden_step *other = &self->hidden[step];
        if (other->arrival == NULL && step != own) {
            for (size_t node = 0; node < self->size; node++) {
                start_out[node] *= other->weights[node] * other->later[node];
            }
            normalise(start_out, self->size);
        }
    }
}

spoor_path_step *spoor_path_infer(const spoor_series_hmm *hmm, const spoor_series_block *block,
                                  size_t lane, double s, double level, spoor_arena *arena,
                                  size_t *count_out)
{
    const spoor_series_timeline *timeline = hmm->timeline;
    const size_t size = hmm->nodes.count;
    const size_t most =
        2 * timeline->num_points + DRAWN_STEPS * spoor_series_timeline_replicates(timeline);
    smoother self = {
        hmm,
        size,
        SPOOR_NEW(arena, size_t, timeline->num_gaps),
        SPOOR_NEW(arena, spoor_transition_tile, timeline->num_gaps * size / SPOOR_TILE_ROWS),
        SPOOR_NEW(arena, spoor_path_step, most),
        SPOOR_NEW(arena, hidden_step, most),
        .arena = arena};
    double *earlier = SPOOR_NEW(arena, double, size), *both = SPOOR_NEW(arena, double, size);
    if (arena->failed || !fill_transitions(&self, s)) {
        return NULL;
    }
    lay_steps(&self, block, lane);
    if (arena->failed) {
        return NULL;
    }
    for (hidden_step *step = self.hidden + self.count - 1; step > self.hidden; step--) {
        if (step->arrival != NULL) {
            carry(step->arrival, size, false, step->later, step->weights, step[-1].later);
        }
    }
    for (size_t index = 0; index < self.count; index++) {
        const hidden_step *hidden = &self.hidden[index];
        if (hidden->arrival == NULL) {
            weigh_start(&self, index, earlier);
        } else {
            carry(hidden->arrival, size, true, earlier, hidden[-1].weights, both);
            memcpy(earlier, both, size * sizeof(double));
        }
        for (size_t node = 0; node < size; node++) {
            both[node] = earlier[node] * hidden->weights[node] * hidden->later[node];
        }
        normalise(both, size);
        spoor_path_step *step = &self.steps[index];
        step->mean = spoor_dot(both, hmm->nodes.frequency, size);
        step->low = quantile(&hmm->nodes, both, (1 - level) / 2);
        step->high = quantile(&hmm->nodes, both, (1 + level) / 2);
    }
    *count_out = self.count;
    return self.steps;
}
