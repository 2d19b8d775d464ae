#include "sim/timeline.h"

#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"

/* A deme's size changes by at most this factor within a row. */
#define SIZE_STEP 1.25

/* Per generation. Lineages leave a state that has next to no members no faster than this. */
#define FASTEST_EXIT 50

/* Carriers that reach the allele's origin merge within a moment, and then lose it. */
#define MERGING_RATE 1e6
#define MERGING_TIME 1e-3

static int compare_jumps(const void *first, const void *second)
{
    const spoor_jump *a = first;
    const spoor_jump *b = second;
    if (a->time != b->time) {
        return a->time < b->time ? -1 : 1;
    }
    return a->order < b->order ? -1 : 1;
}

static void list_jumps(spoor_flows *flows)
{
    const spoor_demography *demography = flows->demography;
    size_t count = 0;
    for (size_t index = demography->num_pulses; index-- > 0; count++) {
        const spoor_pulse *pulse = &demography->pulses[index];
        flows->jumps[count] = (spoor_jump){pulse->time,        pulse->dest, pulse->sources,
                                           pulse->num_sources, false,       count};
    }
    for (uint32_t index = demography->num_demes; index-- > 0;) {
        const spoor_deme *deme = &demography->demes[index];
        if (deme->num_ancestors > 0) {
            flows->jumps[count] = (spoor_jump){spoor_deme_start(deme), index, deme->ancestors,
                                               deme->num_ancestors,    true,  count};
            count++;
        }
    }
    flows->num_jumps = count;
    qsort(flows->jumps, count, sizeof(spoor_jump), compare_jumps);
}

bool spoor_flows_build(spoor_flows *flows, const spoor_demography *demography)
{
    flows->demography = demography;
    if (!SPOOR_RESERVE(flows->jumps, flows->jump_capacity,
                       demography->num_demes + demography->num_pulses) ||
        !SPOOR_RESERVE(flows->inflows, flows->inflow_capacity, demography->num_migrations + 1)) {
        return false;
    }
    list_jumps(flows);
    size_t *first = flows->first_inflow;
    memset(first, 0, (demography->num_demes + 2) * sizeof(*first));
    for (size_t index = 0; index < demography->num_migrations; index++) {
        first[demography->migrations[index].dest + 2]++;
    }
    for (size_t deme = 0; deme < demography->num_demes; deme++) {
        first[deme + 2] += first[deme + 1];
    }
    for (size_t index = 0; index < demography->num_migrations; index++) {
        const spoor_migration *migration = &demography->migrations[index];
        flows->inflows[first[migration->dest + 1]++] = *migration;
    }
    return true;
}

static bool add_knot(spoor_timeline *timeline, double time)
{
    if (!SPOOR_RESERVE(timeline->time, timeline->time_capacity, timeline->num_rows + 2)) {
        return false;
    }
    const bool repeats = timeline->num_rows > 0 && timeline->time[timeline->num_rows - 1] == time;
    if (isfinite(time) && !repeats) {
        timeline->time[timeline->num_rows++] = time;
    }
    return true;
}

static bool add_epoch_knots(spoor_timeline *timeline, const spoor_epoch *epoch)
{
    bool added = add_knot(timeline, epoch->end_time) && add_knot(timeline, epoch->start_time);
    const double change = log(epoch->start_size / epoch->end_size);
    const int steps = (int) ceil(fabs(change) / log(SIZE_STEP));
    for (int step = 1; added && step < steps; step++) {
        double share = (double) step / steps;
        if (epoch->size_function == SPOOR_SIZE_LINEAR) {
            share = expm1(share * change) / expm1(change);
        }
        added = add_knot(timeline, epoch->end_time + share * (epoch->start_time - epoch->end_time));
    }
    return added;
}

static bool add_history_knots(spoor_timeline *timeline)
{
    const spoor_demography *demography = timeline->flows->demography;
    bool added = add_knot(timeline, 0);
    for (size_t deme = 0; deme < demography->num_demes; deme++) {
        for (size_t epoch = 0; added && epoch < demography->demes[deme].num_epochs; epoch++) {
            added = add_epoch_knots(timeline, &demography->demes[deme].epochs[epoch]);
        }
    }
    for (size_t index = 0; added && index < demography->num_migrations; index++) {
        added = add_knot(timeline, demography->migrations[index].start_time) &&
                add_knot(timeline, demography->migrations[index].end_time);
    }
    for (size_t index = 0; added && index < demography->num_pulses; index++) {
        added = add_knot(timeline, demography->pulses[index].time);
    }
    if (added) {
        const size_t count = timeline->num_rows;
        spoor_sort_reals(timeline->time, count);
        timeline->num_rows = 0;
        for (size_t index = 0; added && index < count; index++) {
            added = add_knot(timeline, timeline->time[index]);
        }
    }
    return added;
}

static bool close_rows(spoor_timeline *timeline)
{
    timeline->time[timeline->num_rows] = INFINITY;
    return SPOOR_RESERVE(timeline->rates, timeline->rate_capacity,
                         timeline->num_rows * timeline->num_states);
}

/* Add up the shares of a deme that arrive in `state` in a generation, by way of origin, until they
 * pass `enough`. *source_out is the state of origin that was added last. */
static double gather_inflow(const spoor_timeline *timeline, size_t row, uint32_t state,
                            double enough, uint32_t *source_out)
{
    const spoor_flows *flows = timeline->flows;
    const uint32_t deme = spoor_state_deme(timeline, state);
    const double time = timeline->time[row];
    double inflow = 0;
    *source_out = spoor_state_opposite(timeline, state);
    if (spoor_timeline_is_selected(timeline) && time < timeline->origin) {
        inflow = spoor_timeline_share(timeline, row, *source_out) *
                 (spoor_state_carries(timeline, state) ? timeline->gain_rate : timeline->loss_rate);
    }
    for (size_t index = flows->first_inflow[deme];
         index < flows->first_inflow[deme + 1] && inflow <= enough; index++) {
        const spoor_migration *flow = &flows->inflows[index];
        const uint32_t source = flow->source + state - deme;
        const double share = flow->rate * spoor_timeline_share(timeline, row, source);
        if (share > 0 && flow->end_time <= time && time < flow->start_time) {
            inflow += share;
            *source_out = source;
        }
    }
    return inflow;
}

static double total_inflow(const spoor_timeline *timeline, size_t row, uint32_t state)
{
    uint32_t source = 0;
    return gather_inflow(timeline, row, state, INFINITY, &source);
}

bool spoor_timeline_build(spoor_timeline *timeline, const spoor_flows *flows)
{
    timeline->flows = flows;
    timeline->num_demes = timeline->num_states = flows->demography->num_demes;
    timeline->num_rows = 0;
    if (!add_history_knots(timeline) || !close_rows(timeline)) {
        return false;
    }
    spoor_state_rates *rates = timeline->rates;
    for (size_t row = 0; row < timeline->num_rows; row++) {
        for (uint32_t deme = 0; deme < timeline->num_demes; deme++) {
            const spoor_epoch *epoch =
                spoor_deme_epoch(&flows->demography->demes[deme], timeline->time[row]);
            const double recent = spoor_epoch_size(epoch, timeline->time[row]);
            const double old = spoor_epoch_size(epoch, timeline->time[row + 1]);
            const double least = fmin(recent, old);
            *rates++ = (spoor_state_rates){0.5 / least, total_inflow(timeline, row, deme), least,
                                           least / fmax(recent, old)};
        }
    }
    return true;
}

static bool merge_knots(spoor_timeline *timeline, const spoor_timeline *neutral,
                        const spoor_trajectory *trajectory)
{
    size_t row = 0;
    size_t step = 0;
    double onset = timeline->onset;
    for (;;) {
        const double step_time = step < trajectory->count ? trajectory->time[step] : INFINITY;
        const double next = SPOOR_MIN(SPOOR_MIN(neutral->time[row], step_time), onset);
        if (isinf(next)) {
            return true;
        }
        if (!add_knot(timeline, next)) {
            return false;
        }
        row += neutral->time[row] == next;
        step += step_time == next;
        onset = onset == next ? INFINITY : onset;
    }
}

static spoor_state_rates split_rates(const spoor_timeline *timeline, size_t row, uint32_t state,
                                     spoor_state_rates whole)
{
    const double share = spoor_timeline_share(timeline, row, state);
    const double inflow = total_inflow(timeline, row, state);
    /* No faster than among a single copy. */
    const double least_share = SPOOR_MIN(whole.coalescence, 0.01);
    whole.coalescence /= SPOOR_MAX(share, least_share);
    whole.exit = inflow > 0 ? inflow / SPOOR_MAX(share, inflow / FASTEST_EXIT) : share == 0;
    if (spoor_state_carries(timeline, state) && timeline->time[row] >= timeline->origin) {
        whole.coalescence = MERGING_RATE;
    }
    return whole;
}

bool spoor_timeline_select(spoor_timeline *timeline, const spoor_timeline *neutral,
                           const spoor_trajectory *trajectory, double onset)
{
    const uint32_t num_demes = neutral->num_demes;
    timeline->flows = neutral->flows;
    timeline->num_demes = num_demes;
    timeline->num_states = 2 * num_demes;
    timeline->num_rows = 0;
    timeline->origin = spoor_trajectory_origin(trajectory);
    timeline->onset = onset < timeline->origin ? onset : timeline->origin + MERGING_TIME;
    timeline->mixed_from = timeline->origin;
    if (!merge_knots(timeline, neutral, trajectory) || !close_rows(timeline) ||
        !SPOOR_RESERVE(timeline->frequency, timeline->frequency_capacity,
                       timeline->num_rows * num_demes)) {
        return false;
    }
    for (size_t row = 0, whole_row = 0, step = 0; row < timeline->num_rows; row++) {
        const double time = timeline->time[row];
        whole_row += neutral->time[whole_row + 1] <= time;
        while (step + 1 < trajectory->count && trajectory->time[step + 1] <= time) {
            step++;
        }
        for (uint32_t deme = 0; deme < num_demes; deme++) {
            const double frequency = trajectory->frequency[step * num_demes + deme];
            timeline->frequency[row * num_demes + deme] = frequency;
            if (frequency > 0 && frequency < 1) {
                timeline->mixed_from = SPOOR_MIN(timeline->mixed_from, time);
            }
        }
        for (uint32_t state = 0; state < timeline->num_states; state++) {
            timeline->rates[row * timeline->num_states + state] = split_rates(
                timeline, row, state,
                spoor_timeline_rates(neutral, whole_row)[spoor_state_deme(timeline, state)]);
        }
    }
    return true;
}

size_t spoor_timeline_row(const spoor_timeline *timeline, double time)
{
    const size_t next = spoor_lower_bound_real(timeline->time, timeline->num_rows, time);
    return timeline->time[next] == time ? next : next - 1;
}

uint32_t spoor_timeline_exit(const spoor_timeline *timeline, size_t row, uint32_t state,
                             spoor_random *random)
{
    const double inflow = spoor_timeline_is_selected(timeline)
                              ? total_inflow(timeline, row, state)
                              : spoor_timeline_rates(timeline, row)[state].exit;
    uint32_t source = 0;
    gather_inflow(timeline, row, state, inflow * spoor_random_uniform(random), &source);
    return source;
}

uint32_t spoor_timeline_jump(const spoor_timeline *timeline, size_t row, const spoor_jump *jump,
                             uint32_t state, spoor_random *random)
{
    const uint32_t background = state - jump->deme;
    double staying = 1;
    double leaving = 0;
    for (const spoor_ancestor *source = jump->sources; source < jump->sources + jump->num_sources;
         source++) {
        staying -= source->proportion;
        leaving +=
            source->proportion * spoor_timeline_share(timeline, row, source->deme + background);
    }
    staying = jump->is_birth || staying < 1e-9 ? 0 : staying;
    /* Sources count by their share of the lineage's background, unless none has it at all. */
    const double total = leaving + staying * spoor_timeline_share(timeline, row, state);
    double chance = spoor_random_uniform(random) * (total > 0 ? total : 1);
    for (const spoor_ancestor *source = jump->sources; source < jump->sources + jump->num_sources;
         source++) {
        const uint32_t origin = source->deme + background;
        chance -=
            source->proportion * (total > 0 ? spoor_timeline_share(timeline, row, origin) : 1);
        if (chance < 0) {
            return origin;
        }
    }
    return staying > 0 ? state : jump->sources[0].deme + background;
}

void spoor_flows_free(spoor_flows *flows)
{
    free(flows->jumps);
    free(flows->inflows);
}

void spoor_timeline_free(spoor_timeline *timeline)
{
    free(timeline->time);
    free(timeline->rates);
    free(timeline->frequency);
}
