#include "infer/tracts/states.h"

#include <math.h>

#include "base/numeric.h"

enum {
    STATES = SPOOR_TRACT_STATES,
    MIGRANT = SPOOR_FIRST_MIGRANT,
    /* With archaics, the last two residents are those that sorted with them. */
    FIRST_SORTED = MIGRANT - 2,
};

/* Stands for a share of 0, whose log would not do. */
#define NO_SHARE 1e-9

/* But for a ghost, the model without gene flow keeps the migrants' states, up to this share, as
 * further kinds of short stretch. Otherwise they would gain by their emissions alone. */
#define MOST_SPARE 0.05

/* Without an outgroup, a larger share would only cut the residents' depths in two. */
#define MOST_FROM_DONOR 0.08

/* In units of 4N generations. An older ghost's tracts would be a few bins long, and its states
 * would only take the deepest residents. */
#define OLDEST_GHOST 0.1

/* Neighbouring bins share common SNPs' haplotypes, so each tells less than it seems to. At 0.5,
 * runs of matches in simulated cold spots took over the sorted states. */
#define MATCH_WEIGHT 0.2

/* The ranges are wide, but for three that keep the states apart: tracts are at least twice as long
 * as incomplete sorting leaves, migrants enter well above residents, and they match the archaics.
 */
static const struct {
    double low, start, high;
} ranges[SPOOR_NUM_TRACT_PARAMETERS] = {
    [SPOOR_TRACT_SHARE] = {1e-4, 0.02, 0.5},
    [SPOOR_TRACT_ENDING] = {1e-4, 0.1, 0.5},
    [SPOOR_TRACT_BREAKING] = {1e-3, 0.7, 1e3},
    [SPOOR_TRACT_ENTRY] = {0.01, 0.7, 10},
    [SPOOR_TRACT_SHAPE] = {0.7, 2, 8},
    [SPOOR_TRACT_SCALE] = {0.2, 1, 5},
    [SPOOR_TRACT_CURVE] = {0.01, 0.4, 10},
    [SPOOR_TRACT_REDRAW] = {0.02, 0.7, 3},
    [SPOOR_TRACT_SPLIT] = {0.05, 0.25, 10},
    [SPOOR_TRACT_WAITING] = {0.01, 0.3, 2},
    [SPOOR_TRACT_STRAY] = {1e-5, 1e-3, 0.05},
    [SPOOR_TRACT_DEEP_MAJOR] = {1e-3, 0.03, 0.3},
    [SPOOR_TRACT_DEEP_MINOR] = {1e-4, 0.01, 0.3},
    [SPOOR_TRACT_MISMATCH] = {0.1, 0.6, 0.99},
    [SPOOR_TRACT_SORTED] = {1e-4, 0.01, 0.3},
    [SPOOR_TRACT_SORTED_CLOSE] = {0.02, 0.3, 0.9},
    [SPOOR_TRACT_CLOSE_MAJOR] = {0.3, 0.8, 0.99},
    [SPOOR_TRACT_SORTED_PRIVATE] = {0.05, 1, 10},
    [SPOOR_TRACT_SORTED_MAJOR] = {0.05, 0.3, 0.9},
    [SPOOR_TRACT_SORTED_MINOR] = {1e-4, 0.02, 0.5},
    [SPOOR_TRACT_SORTED_MISMATCH] = {1e-3, 0.05, 0.7},
    [SPOOR_TRACT_MIGRANT_PRIVATE] = {0.01, 0.25, 3},
    [SPOOR_TRACT_MIGRANT_MAJOR] = {0.4, 0.97, 0.999},
    [SPOOR_TRACT_DISTANT_MAJOR] = {0.2, 0.7, 0.99},
    [SPOOR_TRACT_MIGRANT_MINOR] = {0.005, 0.2, 0.6},
    [SPOOR_TRACT_MIGRANT_MISMATCH] = {1e-3, 0.02, 0.5},
    [SPOOR_TRACT_DISTANT_MISMATCH] = {1e-3, 0.1, 0.6},
};

/* The share of lineages that is still apart at each level's lower edge, finer in the tail. */
static const double resident_edges[] = {1, 0.6, 0.3, 0.14, 0.06, 0.025, 0.01, 0.004, 0.0012, 0};
static const double unsorted_edges[] = {1, 0.55, 0.25, 0.1, 0.035, 0.01, 0.002, 0};
static const double migrant_edges[] = {1, 0.55, 0.15, 0};

/* The model in plain numbers. A state's `weight` is its chance within its path. */
typedef struct {
    const spoor_tract_model *model;
    double value[SPOOR_NUM_TRACT_PARAMETERS];
    double breaking, entry, split, share, date;
    double depth[STATES], weight[STATES];
    double rate[STATES][STATES];
} states;

void spoor_tract_model_start(spoor_tract_model *model)
{
    for (int index = 0; index < SPOOR_NUM_TRACT_PARAMETERS; index++) {
        model->free[index] = log(log(ranges[index].start / ranges[index].low) /
                                 log(ranges[index].high / ranges[index].start));
    }
}

/* The entry that gives about this mean depth: a lineage waits as long again, or 2N at most. */
static double entry_for(double depth)
{
    return fmax(fmax(depth / 2, depth - 0.5), 1e-3);
}

static double held_below(double value, double limit)
{
    return value * limit / (value + limit);
}

static states resolve(const spoor_tract_model *model)
{
    states self = {model};
    double *value = self.value;
    for (int index = 0; index < SPOOR_NUM_TRACT_PARAMETERS; index++) {
        value[index] = ranges[index].low * pow(ranges[index].high / ranges[index].low,
                                               1 / (1 + exp(-model->free[index])));
    }
    self.breaking = value[SPOOR_TRACT_BREAKING] * model->usual_breaking;
    self.entry = value[SPOOR_TRACT_ENTRY] * entry_for(model->admixed_depth);
    self.split = model->design == SPOOR_FROM_ARCHAICS
                     ? entry_for(model->archaic_depth) / value[SPOOR_TRACT_SCALE]
                 : model->design == SPOOR_FROM_GHOST
                     ? self.entry + value[SPOOR_TRACT_SPLIT]
                     : self.entry / (1.6 + 2 * value[SPOOR_TRACT_SPLIT]);
    self.share = !model->has_flow             ? NO_SHARE
                 : !isnan(model->given_share) ? model->given_share
                 : model->design == SPOOR_FROM_DONOR
                     ? held_below(value[SPOOR_TRACT_SHARE], MOST_FROM_DONOR)
                     : value[SPOOR_TRACT_SHARE];
    /* The depth of the residents that could pass for migrants. A donor's are ordinary ones, whose
     * many breaks often leave them at the same level. */
    const double parted = model->design == SPOOR_FROM_DONOR ? self.entry / 2 : self.split;
    self.date = !isnan(model->given_date) ? model->given_date
                                          : value[SPOOR_TRACT_ENDING] * self.breaking * parted;
    if (model->design == SPOOR_FROM_GHOST && isnan(model->given_date)) {
        self.date = held_below(self.date, OLDEST_GHOST * model->usual_breaking);
    }
    if (!model->has_flow && model->design != SPOOR_FROM_GHOST) {
        self.share = held_below(value[SPOOR_TRACT_SHARE], MOST_SPARE);
        self.date = self.breaking * parted *
                    (ranges[SPOOR_TRACT_ENDING].high + 4 * value[SPOOR_TRACT_ENDING]);
    }
    return self;
}

double spoor_tract_model_date(const spoor_tract_model *model)
{
    return resolve(model).date;
}

/* The levels of a path that enters the reference's population at `entry`, and the moves among
 * them: a break at some depth leads to any level above it. `redraw` weighs those below the entry.
 */
static void add_levels(states *self, int first, const double *edges, double entry, double redraw)
{
    const double pending = (1 - 1 / self->model->num_reference) * exp(-entry);
    const double waiting =
        first > 0 && self->model->design == SPOOR_FROM_DONOR ? self->value[SPOOR_TRACT_WAITING] : 1;
    double reach[STATES];
    int count = 0;
    for (; edges[count] > 0; count++) {
        const double apart = sqrt(edges[count] * fmax(edges[count + 1], edges[count] / 10));
        const double depth = self->depth[first + count] =
            entry + waiting * log(pending +
                                  (1 - pending) * pow(apart, -1 / self->value[SPOOR_TRACT_SHAPE]));
        self->weight[first + count] = edges[count] - edges[count + 1];
        reach[count] =
            count == 0 ? depth - (1 - redraw) * entry
                       : reach[count - 1] + (depth - self->depth[first + count - 1]) / edges[count];
    }
    for (int from = 0; from < count; from++) {
        for (int to = 0; to < count; to++) {
            self->rate[first + from][first + to] =
                self->breaking * reach[SPOOR_MIN(from, to)] * self->weight[first + to];
        }
    }
}

/* A resident that meets the archaics first is at least as old as their split, and as short. */
static void add_archaic_states(states *self)
{
    const double sorted = self->value[SPOOR_TRACT_SORTED];
    const double breaks = self->breaking * self->split;
    double mean_reach = 0;
    for (int level = 0; level < FIRST_SORTED; level++) {
        mean_reach += self->weight[level] * fmin(self->depth[level], self->split);
    }
    for (int which = 0; which < 2; which++) {
        const int state = FIRST_SORTED + which;
        const double leaving = breaks * (which == 0 ? 0.75 : 1.5);
        const double part = self->value[SPOOR_TRACT_SORTED_CLOSE];
        self->weight[state] = sorted * (which == 0 ? part : 1 - part);
        for (int level = 0; level < FIRST_SORTED; level++) {
            const double reach = fmin(self->depth[level], self->split) / mean_reach;
            self->rate[state][level] = leaving * reach * self->weight[level];
            self->rate[level][state] = leaving * reach * self->weight[state] / (1 - sorted);
        }
        self->rate[FIRST_SORTED + 1 - which][state] = breaks * self->weight[state] / sorted;
    }
    for (int to = MIGRANT; to < STATES; to++) {
        self->weight[to] = migrant_edges[to - MIGRANT] - migrant_edges[to - MIGRANT + 1];
        for (int from = MIGRANT; from < STATES; from++) {
            self->rate[from][to] = breaks * self->value[SPOOR_TRACT_REDRAW] * self->weight[to];
        }
    }
    for (int level = 0; level < FIRST_SORTED; level++) {
        self->weight[level] *= 1 - sorted;
    }
}

static void emit_private(double *emit, double rate)
{
    emit[SPOOR_SEEN_CALLED] = -rate;
    emit[SPOOR_SEEN_PRIVATE] = log(rate);
}

static void emit_shared(double *emit, double major, double minor, double mismatch)
{
    emit[SPOOR_SEEN_MAJOR] = log(major);
    emit[SPOOR_SEEN_NO_MAJOR] = log1p(-major);
    emit[SPOOR_SEEN_MINOR] = log(minor);
    emit[SPOOR_SEEN_NO_MINOR] = log1p(-minor);
    emit[SPOOR_SEEN_MISMATCH] = MATCH_WEIGHT * log(mismatch);
    emit[SPOOR_SEEN_MATCH] = MATCH_WEIGHT * log1p(-mismatch);
}

static void emit_with_archaics(const states *self, spoor_tract_terms *logs)
{
    const double *value = self->value;
    const double parted = self->split * value[SPOOR_TRACT_SCALE];
    for (int level = 0; level < FIRST_SORTED; level++) {
        const double deep = pow(self->depth[level] / (self->depth[level] + self->split), 3);
        emit_shared(logs->emit[level],
                    value[SPOOR_TRACT_STRAY] + deep * value[SPOOR_TRACT_DEEP_MAJOR],
                    value[SPOOR_TRACT_STRAY] + deep * value[SPOOR_TRACT_DEEP_MINOR],
                    value[SPOOR_TRACT_MISMATCH]);
    }
    for (int which = 0; which < 2; which++) {
        double *sorted = logs->emit[FIRST_SORTED + which];
        emit_private(sorted, value[SPOOR_TRACT_SORTED_PRIVATE] * parted * (1 + which));
        emit_shared(sorted, value[which == 0 ? SPOOR_TRACT_CLOSE_MAJOR : SPOOR_TRACT_SORTED_MAJOR],
                    value[SPOOR_TRACT_SORTED_MINOR], value[SPOOR_TRACT_SORTED_MISMATCH]);
    }
    /* Migrants run from those nearest to the archaics to the most distant. */
    for (int state = MIGRANT; state < STATES; state++) {
        const double distant = pow((state - MIGRANT) / (STATES - MIGRANT - 1.0), 2);
        emit_private(logs->emit[state],
                     value[SPOOR_TRACT_MIGRANT_PRIVATE] * parted * (1 + state - MIGRANT));
        emit_shared(logs->emit[state],
                    (1 - distant) * value[SPOOR_TRACT_MIGRANT_MAJOR] +
                        distant * value[SPOOR_TRACT_DISTANT_MAJOR],
                    value[SPOOR_TRACT_MIGRANT_MINOR],
                    (1 - distant) * value[SPOOR_TRACT_MIGRANT_MISMATCH] +
                        distant * value[SPOOR_TRACT_DISTANT_MISMATCH]);
    }
}

void spoor_tract_model_build(const spoor_tract_model *model, spoor_tract_hmm *hmm_out)
{
    states self = resolve(model);
    const bool has_archaics = model->design == SPOOR_FROM_ARCHAICS;
    *hmm_out = (spoor_tract_hmm){.num_seen = has_archaics ? SPOOR_NUM_SEEN : SPOOR_NUM_SEEN_ALONE};
    spoor_tract_terms *logs = &hmm_out->logs;
    const double redraw = self.value[SPOOR_TRACT_REDRAW];
    add_levels(&self, 0, has_archaics ? unsorted_edges : resident_edges, self.entry,
               model->design == SPOOR_FROM_DONOR ? redraw : 1);
    if (has_archaics) {
        add_archaic_states(&self);
        emit_with_archaics(&self, logs);
    } else {
        add_levels(&self, MIGRANT, migrant_edges, self.split, redraw);
    }
    for (int to = 0; to < STATES; to++) {
        const double chance = self.weight[to] * (to >= MIGRANT ? self.share : 1 - self.share);
        logs->start[to] = log(chance);
        for (int from = 0; from < STATES; from++) {
            const bool crosses = (from >= MIGRANT) != (to >= MIGRANT);
            logs->move[from][to] =
                from == to ? 0 : log(crosses ? self.date * chance : self.rate[from][to]);
        }
        if (!has_archaics || to < FIRST_SORTED) {
            emit_private(logs->emit[to], self.value[SPOOR_TRACT_SCALE] * self.depth[to] *
                                             (1 + self.value[SPOOR_TRACT_CURVE] * self.depth[to]));
        }
    }
}
