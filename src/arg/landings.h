/* The query's branch, and where it lands when it breaks. A break falls evenly along the branch;
 * from there the lineage coalesces anew, and may migrate on the way. Only for *_kernel.c files. */
#pragma once

#include "arg/by_level.h"
#include "arg/thread.h"

/* Every living state gets this much, so that no data are impossible and nothing underflows. */
#define LEAST_ARRIVAL 1e-12F
/* A lineage that has less of a level than this is not offered there. */
#define LEAST_SHARE 1e-3F
/* A route is taken to lead to another with no chance, or with more than this. */
#define LEAST_ORIGIN 1e-7F

/* Functions that take the number of routes are built for each usual number. */
#define BY_ROUTES static inline __attribute__((always_inline))
#define ROUTES SPOOR_MOST_ROUTES

typedef struct {
    by_level low, width, inverse_width; /* Of the part of each level above the query's age. */
    by_level time, length, inverse_length;
    by_level pair_hazard[ROUTES]; /* For one lineage, over half of the level. */

    /* The chance of landing on each whole lineage, by route and level. */
    by_level from[ROUTES][ROUTES][SPOOR_LEVELS]; /* Then by the route and level that it left. */
    by_level afresh[ROUTES];                     /* From the sample itself. */
    /* By level and route: the chance that a branch there was on each route in the level below. */
    float origin[SPOOR_LEVELS][ROUTES][ROUTES];
    size_t run; /* Of the steps for which these hold. */

    const spoor_routes *routes;
    const spoor_partial_arg *partial_arg;
    float switch_error;
} branch;

static inline void start_branch(branch *self, const spoor_threader *threader,
                                const spoor_partial_arg *partial_arg, uint32_t query)
{
    self->routes = &threader->routes;
    self->partial_arg = partial_arg;
    self->switch_error = (float) threader->model.switch_error;
    self->run = SIZE_MAX;
    const spoor_levels *levels = partial_arg->levels;
    const double age = spoor_age_of(&partial_arg->strip, query);
    for (size_t level = 0; level < SPOOR_LEVELS; level++) {
        const double high = levels->edge[level + 1];
        const double low = SPOOR_CLAMP(age, levels->edge[level], high);
        const bool usable = high - low > LEAST_SHARE * high;
        const double time = low > levels->edge[level] ? (low + high) / 2 : levels->centre[level];
        self->low.at[level] = (float) low;
        self->width.at[level] = usable ? (float) (high - low) : 0;
        self->inverse_width.at[level] = usable ? (float) (1 / (high - low)) : 0;
        self->time.at[level] = (float) time;
        self->length.at[level] = usable ? (float) (time - age) : 0;
        self->inverse_length.at[level] = usable ? (float) (1 / (time - age)) : 0;
        for (size_t route = 0; route < self->routes->count; route++) {
            const uint8_t deme = self->routes->demes[route].in[level];
            const double rate = levels->structure == NULL ? levels->rate[level]
                                : deme == SPOOR_NO_DEME   ? 0
                                                          : levels->structure->rate[deme][level];
            self->pair_hazard[route].at[level] = (float) (rate * self->width.at[level] / 2);
        }
    }
}

static inline by_level lineages_on(const branch *self, size_t route)
{
    const by_level *counts = (const by_level *) spoor_lineage_counts(self->partial_arg, self->run);
    by_level lineages = counts[0];
    for (size_t level = 0; self->partial_arg->num_demes > 1 && level < SPOOR_LEVELS; level++) {
        const uint8_t deme = self->routes->demes[route].in[level];
        lineages.at[level] = deme == SPOOR_NO_DEME ? 0 : counts[deme].at[level];
    }
    return lineages;
}

/* Bayes's rule, from the chance of being on each route without having coalesced. */
BY_ROUTES void work_out_origins(branch *self, size_t routes, const by_level *passes_half)
{
    float alive[ROUTES] = {1};
    for (size_t level = 1; level < SPOOR_LEVELS; level++) {
        float passed[ROUTES];
        float total = LEAST_ARRIVAL * LEAST_ARRIVAL;
        for (size_t from = 0; from < routes; from++) {
            const float half = passes_half[from].at[level - 1];
            total += passed[from] = alive[from] * half * half;
        }
        for (size_t from = 0; from < routes; from++) {
            passed[from] = SPOOR_MAX(passed[from] / total, LEAST_ARRIVAL);
        }
        for (size_t to = 0; to < routes; to++) {
            float *origin = self->origin[level][to];
            alive[to] = LEAST_ARRIVAL * LEAST_ARRIVAL;
            for (size_t from = 0; from < routes; from++) {
                alive[to] += origin[from] = passed[from] * self->routes->moves[level][from][to];
            }
            const float scale = 1 / alive[to];
            for (size_t from = 0; from < routes; from++) {
                origin[from] = origin[from] * scale > LEAST_ORIGIN ? origin[from] * scale : 0;
            }
        }
    }
}

BY_ROUTES spoor_floats mixture(size_t routes, const float *weights, const spoor_floats *values)
{
    spoor_floats sum = (routes == 1 ? 1 : weights[0]) * values[0];
    for (size_t route = 1; route < routes; route++) {
        sum += weights[route] * values[route];
    }
    return sum;
}

static const by_level level_numbers = {{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}};

/* The landings on one route, in the levels of one vector. */
BY_ROUTES void land_on(branch *self, size_t routes, size_t to, size_t part,
                       const by_level *passes_half, spoor_floats lands_in_half)
{
    spoor_floats from_within[SPOOR_LEVELS][ROUTES];
    spoor_floats from_above[ROUTES] = {0};
    for (size_t level = SPOOR_LEVELS; level-- > 0;) {
        const spoor_floats in_level =
            spoor_select_floats(level_numbers.part[part] == (float) level, lands_in_half, all(0));
        spoor_floats from_edge[ROUTES];
        for (size_t route = 0; route < routes; route++) {
            const spoor_floats here = route == to ? in_level : all(0);
            const float passes = passes_half[route].at[level];
            from_within[level][route] = here + passes * from_above[route];
            const spoor_floats chance = here + passes * from_within[level][route];
            from_edge[route] = spoor_select_floats(chance > LEAST_ARRIVAL, chance, all(0));
        }
        for (size_t route = 0; route < routes; route++) {
            from_above[route] = mixture(routes, self->routes->moves[level][route], from_edge);
        }
    }
    self->afresh[to].part[part] = from_above[0];
    spoor_floats whole_levels[ROUTES] = {0};
    for (size_t level = 0; level < SPOOR_LEVELS; level++) {
        const float own = self->time.at[level] - self->low.at[level];
        spoor_floats lower[ROUTES];
        for (size_t route = 0; route < routes; route++) {
            lower[route] =
                level == 0 ? all(0) : mixture(routes, self->origin[level][route], whole_levels);
        }
        for (size_t route = 0; route < routes; route++) {
            self->from[to][route][level].part[part] =
                (lower[route] + own * from_within[level][route]) * self->inverse_length.at[level];
            whole_levels[route] = lower[route] + self->width.at[level] * from_within[level][route];
        }
    }
}

BY_ROUTES void work_out_landings(branch *self, size_t routes)
{
    by_level passes_half[ROUTES], lands_in_half[ROUTES];
    for (size_t route = 0; route < routes; route++) {
        const by_level counts = lineages_on(self, route);
        EACH_PART
        {
            const spoor_floats lineages = larger(counts.part[part], all(LEAST_SHARE));
            const spoor_floats odds = growth(self->pair_hazard[route].part[part] * lineages);
            const spoor_ints top = level_numbers.part[part] == SPOOR_LEVELS - 1;
            const spoor_floats passes = spoor_select_floats(top, all(0), 1 / (1 + odds));
            passes_half[route].part[part] = passes;
            lands_in_half[route].part[part] =
                spoor_select_floats(top, all(1), odds * passes) / lineages;
        }
    }
    if (routes > 1) {
        work_out_origins(self, routes, passes_half);
    }
    for (size_t to = 0; to < routes; to++) {
        EACH_PART
        {
            land_on(self, routes, to, part, passes_half, lands_in_half[to].part[part]);
        }
    }
}

static void renew_landings(branch *self)
{
    if (self->routes->count == 1) {
        work_out_landings(self, 1);
    } else if (self->routes->count == 2) {
        work_out_landings(self, 2);
    } else {
        work_out_landings(self, self->routes->count);
    }
}

static inline void move_branch(branch *self, size_t step)
{
    if (self->run != step / SPOOR_LINEAGE_COUNTS_STEPS) {
        self->run = step / SPOOR_LINEAGE_COUNTS_STEPS;
        renew_landings(self);
    }
}

/* The chance that the branch breaks before a step, and that the query's phase switches there. */
static inline by_level chance_of_break(const branch *self, size_t step)
{
    const float recombination = self->partial_arg->strip.steps[step].recombination;
    by_level chance;
    EACH_PART
    {
        const spoor_floats odds = growth(recombination * self->length.part[part]);
        chance.part[part] = odds / (1 + odds);
    }
    return chance;
}

static inline float chance_of_switch(const branch *self, size_t step)
{
    const float hets = self->partial_arg->strip.steps[step].heterozygosity;
    return step == 0 ? 1 : SPOOR_MIN(self->switch_error * hets, 0.5F);
}
