/* A history as the engines see it: rows of time, going back, each with constant rates for every
 * state. A lineage's state is its deme, plus the number of demes if it carries the selected
 * allele. Start from {0}; building again reuses the memory. */
#pragma once

#include "base/random.h"
#include "model/demography.h"
#include "model/trajectory.h"

/* Lineages leaving a deme all at once, by a pulse or because it began. */
typedef struct {
    double time;
    uint32_t deme;
    const spoor_ancestor *sources;
    size_t num_sources;
    bool is_birth;
    size_t order;
} spoor_jump;

/* The movements of a history, indexed. */
typedef struct {
    const spoor_demography *demography;
    spoor_jump *jumps; /* In the order in which they are met, going back. */
    size_t num_jumps, jump_capacity;
    spoor_migration *inflows; /* Those into deme d start at first_inflow[d]. */
    size_t inflow_capacity;
    size_t first_inflow[SPOOR_MOST_DEMES + 2];
} spoor_flows;

/* Size may change a little within a row. Coalescences are proposed at the rate of the least size
 * and thinned by spoor_timeline_accepts, which makes them exact. */
typedef struct {
    double coalescence; /* Of a pair. */
    double exit;        /* Of a lineage, by migration or mutation. */
    double least_size;
    double sure; /* The least size over the greatest. */
} spoor_state_rates;

typedef struct {
    const spoor_flows *flows;
    uint32_t num_demes, num_states;
    size_t num_rows;
    double *time;             /* Where each row starts, and then infinity. */
    spoor_state_rates *rates; /* By row and state. */

    /* Only with selection. */
    double *frequency;           /* By row and deme. */
    double gain_rate, loss_rate; /* Of the allele, by mutation. */
    double onset;                /* Where origins are counted: the start of a row. */
    double mixed_from, origin;   /* Outside these times all lineages share a background. */
    size_t time_capacity, rate_capacity, frequency_capacity;
} spoor_timeline;

/* These return false if memory ran out. */
bool spoor_flows_build(spoor_flows *flows, const spoor_demography *demography);
bool spoor_timeline_build(spoor_timeline *timeline, const spoor_flows *flows);

/* Split the rows and states of `neutral` by an allele. Set the rates of mutation first. */
bool spoor_timeline_select(spoor_timeline *timeline, const spoor_timeline *neutral,
                           const spoor_trajectory *trajectory, double onset);

void spoor_flows_free(spoor_flows *flows);
void spoor_timeline_free(spoor_timeline *timeline);

size_t spoor_timeline_row(const spoor_timeline *timeline, double time);

/* Where a lineage goes when it exits its state. */
uint32_t spoor_timeline_exit(const spoor_timeline *timeline, size_t row, uint32_t state,
                             spoor_random *random);

/* Where a jump leaves a lineage of its deme. `row` starts at the jump. */
uint32_t spoor_timeline_jump(const spoor_timeline *timeline, size_t row, const spoor_jump *jump,
                             uint32_t state, spoor_random *random);

static inline bool spoor_timeline_is_selected(const spoor_timeline *timeline)
{
    return timeline->num_states > timeline->num_demes;
}

static inline bool spoor_state_carries(const spoor_timeline *timeline, uint32_t state)
{
    return state >= timeline->num_demes;
}

static inline uint32_t spoor_state_deme(const spoor_timeline *timeline, uint32_t state)
{
    return spoor_state_carries(timeline, state) ? state - timeline->num_demes : state;
}

/* The same deme's other background. */
static inline uint32_t spoor_state_opposite(const spoor_timeline *timeline, uint32_t state)
{
    return spoor_state_carries(timeline, state) ? state - timeline->num_demes
                                                : state + timeline->num_demes;
}

static inline const spoor_state_rates *spoor_timeline_rates(const spoor_timeline *timeline,
                                                            size_t row)
{
    return timeline->rates + row * timeline->num_states;
}

/* The share of its deme that a state makes up. */
static inline double spoor_timeline_share(const spoor_timeline *timeline, size_t row,
                                          uint32_t state)
{
    if (!spoor_timeline_is_selected(timeline)) {
        return 1;
    }
    const double frequency =
        timeline->frequency[row * timeline->num_demes + spoor_state_deme(timeline, state)];
    return spoor_state_carries(timeline, state) ? frequency : 1 - frequency;
}

/* The state of a chromosome drawn from the same deme. */
static inline uint32_t spoor_timeline_redraw(const spoor_timeline *timeline, size_t row,
                                             uint32_t state, spoor_random *random)
{
    const bool changes = spoor_timeline_is_selected(timeline) &&
                         spoor_random_uniform(random) >= spoor_timeline_share(timeline, row, state);
    return changes ? spoor_state_opposite(timeline, state) : state;
}

/* One size that stands for a deme throughout a row. */
static inline double spoor_timeline_size(const spoor_timeline *timeline, size_t row, uint32_t deme)
{
    const spoor_state_rates *rates = &spoor_timeline_rates(timeline, row)[deme];
    return rates->least_size / sqrt(rates->sure);
}

static inline bool spoor_timeline_accepts(const spoor_timeline *timeline, size_t row,
                                          uint32_t state, double time, spoor_random *random)
{
    const spoor_state_rates *rates = &spoor_timeline_rates(timeline, row)[state];
    if (rates->sure == 1) {
        return true;
    }
    const double chance = spoor_random_uniform(random);
    const spoor_deme *deme = &timeline->flows->demography->demes[spoor_state_deme(timeline, state)];
    return chance < rates->sure ||
           chance * spoor_epoch_size(spoor_deme_epoch(deme, time), time) < rates->least_size;
}

/* `time`, or the next number above `earlier`: a parent is strictly older than its child. */
static inline double spoor_time_after(double earlier, double time)
{
    const double least = earlier * (1 + 0x1p-52);
    return time > least ? time : least;
}
