/* Paths from a forward pass. All are traced together, from right to left, so that each step's trace
 * is read once. */
#include <string.h>

#include "arg/landings.h"

enum {
    TRACE_STRIDE = sizeof(spoor_trace) / sizeof(int16_t),
    STEPS_AHEAD = 6 /* The traces do not fit in the cache, and a path seldom changes its state. */
};

typedef struct {
    spoor_path *path;
    spoor_path_segment segment;   /* The one that is being extended. */
    uint8_t routes[SPOOR_LEVELS]; /* Those of the last segment, up to its level. */
} tracer;

typedef struct {
    branch branch;
    spoor_threader *threader;
    size_t num_routes;
    tracer tracers[SPOOR_MOST_TRACED];
    /* By path: where its odds lie among those of a step, and what is left of its threshold. */
    uint32_t offset[SPOOR_MOST_TRACED];
    float allowance[SPOOR_MOST_TRACED];
} traceback;

/* In proportion to the weights for a draw, and otherwise the largest. */
static size_t choose(spoor_threader *threader, const float *weights, size_t count)
{
    const size_t most = SPOOR_NOISE_VALUES + SPOOR_MOST_CANDIDATES;
    size_t place = spoor_random_bits(&threader->random) % SPOOR_NOISE_VALUES;
    size_t best = 0;
    float highest = -1;
    for (size_t index = 0; index < count; index++) {
        const float key = weights[index] * threader->noise[place];
        best = key > highest ? index : best;
        highest = SPOOR_MAX(key, highest);
        place = place + 1 == most ? 0 : place + 1;
    }
    return best;
}

/* The route and level from which a path broke off, to arrive in a segment that starts at `step`.
 * Beyond the last step, they are those in which it ends. */
static size_t choose_source(traceback *self, size_t step, const spoor_path_segment *segment)
{
    const branch *own = &self->branch;
    const spoor_trace *traces = &self->threader->traces[(step - 1) * self->num_routes];
    float weights[ROUTES * SPOOR_LEVELS];
    float total = 0;
    for (size_t route = 0; route < self->num_routes; route++) {
        memcpy(weights + route * SPOOR_LEVELS, traces[route].mass, sizeof(traces->mass));
        total += total_of((const by_level *) traces[route].mass);
    }
    if (segment != NULL) {
        const by_level breaks = chance_of_break(own, step);
        const float anyhow =
            chance_of_switch(own, step) * own->afresh[segment->route].at[segment->level] +
            LEAST_ARRIVAL;
        const float scale = 1 / total;
        for (size_t route = 0; route < self->num_routes; route++) {
            const by_level *from = own->from[segment->route][route];
            for (size_t level = 0; level < SPOOR_LEVELS; level++) {
                float *weight = &weights[route * SPOOR_LEVELS + level];
                *weight =
                    *weight * scale * (breaks.at[level] * from[level].at[segment->level] + anyhow);
            }
        }
    }
    return choose(self->threader, weights, self->num_routes * SPOOR_LEVELS);
}

static inline float from_high_bits(uint32_t high)
{
    const uint32_t bits = high << 16;
    float value = 0;
    memcpy(&value, &bits, sizeof(value));
    return value;
}

static size_t choose_slot(spoor_threader *threader, size_t trace, size_t level, size_t count)
{
    if (threader->masses == NULL) {
        return (size_t) threader->traces[trace].source[level] % SPOOR_MOST_CANDIDATES;
    }
    /* The likeliest come early, so few are read. Rounding down may leave a little over. */
    float left =
        (float) spoor_random_uniform(&threader->random) * threader->traces[trace].total[level];
    size_t largest = 0;
    for (size_t slot = 0; slot < count; slot++) {
        const uint16_t mass = threader->masses[trace].of[slot][level];
        left -= from_high_bits(mass);
        if (left < 0) {
            return slot;
        }
        largest = mass > threader->masses[trace].of[largest][level] ? slot : largest;
    }
    return largest;
}

static void enter_slot(traceback *self, size_t path, size_t slot)
{
    const spoor_path_segment *segment = &self->tracers[path].segment;
    self->offset[path] =
        (uint32_t) (segment->route * TRACE_STRIDE + slot * SPOOR_LEVELS + segment->level);
}

/* A segment reaches left until the chance that it has lasted falls to a threshold: a uniform
 * variate for a draw, and a half, which gives the median, for the best path. */
static void start_segment(traceback *self, size_t path, size_t step, size_t block, size_t source)
{
    spoor_threader *threader = self->threader;
    const spoor_candidates *candidates = &threader->candidates[block];
    const size_t route = source / SPOOR_LEVELS;
    const size_t level = source % SPOOR_LEVELS;
    const size_t slot =
        choose_slot(threader, step * self->num_routes + route, level, candidates->count);
    self->tracers[path].segment = (spoor_path_segment){
        0, (uint32_t) step + 1, candidates->ranks[slot], (uint16_t) level, (uint16_t) route};
    enter_slot(self, path, slot);
    self->allowance[path] = threader->model.sampled
                                ? (float) (1 / (spoor_random_uniform(&threader->random) + 1e-9))
                                : 2;
}

/* From the join down to the sample. A recombination leaves the branch below it as it was, so once
 * the routes meet those of the segment beside it, they stay with them. */
static void choose_demes(traceback *self, tracer *own, size_t known_levels)
{
    spoor_path_segment *segment = &own->segment;
    const spoor_routes *routes = self->branch.routes;
    memset(&segment->demes, SPOOR_NO_DEME, sizeof(segment->demes));
    bool met = self->num_routes == 1;
    for (size_t level = segment->level + 1, route = segment->route; level-- > 0;) {
        met |= level < known_levels && own->routes[level] == route;
        own->routes[level] = met ? own->routes[level] : (uint8_t) route;
        segment->demes.in[level] = routes->demes[own->routes[level]].in[level];
        if (!met && level > 0) {
            route = choose(self->threader, self->branch.origin[level][route], self->num_routes);
        }
    }
}

static void end_segment(traceback *self, tracer *own, size_t step)
{
    spoor_path *path = own->path;
    spoor_path_segment *right = path->count == 0 ? NULL : &path->segments[path->count - 1];
    own->segment.first_step = (uint32_t) step;
    if (!self->threader->model.sampled && right != NULL && right->target == own->segment.target &&
        right->level == own->segment.level && right->route == own->segment.route) {
        right->first_step = own->segment.first_step;
        return;
    }
    if (self->branch.partial_arg->num_demes > 1) {
        choose_demes(self, own, right == NULL ? 0 : right->level + 1U);
    }
    path->segments[path->count++] = own->segment;
}

/* The bits of a float are close to its logarithm, so their difference is that of a ratio. */
static inline float odds_of_arrival(int16_t difference)
{
    return from_high_bits((uint32_t) (SPOOR_CLAMP(difference, -0x3000, 0x3000) + 0x3F80));
}

/* A bit for each path whose segment starts at the step. */
static inline uint32_t pass_step(traceback *self, size_t step, size_t num_paths)
{
    const spoor_trace *traces = &self->threader->traces[step * self->num_routes];
    const int16_t *odds = (const int16_t *) ((const char *) traces + offsetof(spoor_trace, odds));
    const size_t ahead = SPOOR_MIN(step, STEPS_AHEAD) * self->num_routes * TRACE_STRIDE;
    uint32_t starting = 0;
    for (size_t path = 0; path < num_paths; path++) {
        __builtin_prefetch(odds + self->offset[path] - ahead);
        self->allowance[path] /= 1 + odds_of_arrival(odds[self->offset[path]]);
        starting |= (uint32_t) !(self->allowance[path] > 1) << path;
    }
    return starting;
}

void SPOOR_DEFINE_KERNEL(spoor_thread_back)(spoor_threader *threader,
                                            const spoor_partial_arg *partial_arg, uint32_t query,
                                            size_t num_paths)
{
    const spoor_strip *strip = &partial_arg->strip;
    traceback self;
    start_branch(&self.branch, threader, partial_arg, query);
    self.threader = threader;
    self.num_routes = threader->routes.count;
    size_t block = strip->num_blocks - 1;
    for (size_t path = 0; path < num_paths; path++) {
        self.tracers[path] = (tracer){&threader->paths[path]};
        threader->paths[path].count = 0;
        start_segment(&self, path, strip->num_steps - 1, block,
                      choose_source(&self, strip->num_steps, NULL));
    }
    for (size_t step = strip->num_steps - 1; step > 0; step--) {
        uint32_t starting = pass_step(&self, step, num_paths);
        if (step == strip->first_step[block]) {
            const spoor_candidates *candidates = &threader->candidates[--block];
            for (size_t path = 0; path < num_paths; path++) {
                enter_slot(&self, path,
                           spoor_slot_of(candidates, self.tracers[path].segment.target));
            }
        }
        for (; starting != 0; starting &= starting - 1) {
            const size_t path = (size_t) __builtin_ctz(starting);
            move_branch(&self.branch, step);
            end_segment(&self, &self.tracers[path], step);
            start_segment(&self, path, step - 1, block,
                          choose_source(&self, step, &self.tracers[path].segment));
        }
    }
    move_branch(&self.branch, 0);
    for (size_t path = 0; path < num_paths; path++) {
        end_segment(&self, &self.tracers[path], 0);
    }
}
