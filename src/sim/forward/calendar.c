#include "sim/forward/calendar.h"

#include <math.h>
#include <string.h>

#include "model/deme_shares.h"

double spoor_calendar_size(spoor_calendar calendar, size_t deme, int64_t step)
{
    const spoor_deme *own = &calendar.demography->demes[deme];
    const double time = (double) step * calendar.length;
    if (time < spoor_deme_end(own) || time >= spoor_deme_start(own)) {
        return 0;
    }
    return fmax(rint(spoor_epoch_size(spoor_deme_epoch(own, time), time) / calendar.length), 1);
}

void spoor_calendar_parentage(spoor_calendar calendar, int64_t step, double *shares_out)
{
    const spoor_demography *demography = calendar.demography;
    const size_t count = demography->num_demes;
    const double born = (double) step * calendar.length;
    const double before = (double) (step + 1) * calendar.length;
    memset(shares_out, 0, count * count * sizeof(*shares_out));
    for (size_t deme = 0; deme < count; deme++) {
        shares_out[deme * count + deme] = 1;
    }
    for (size_t index = 0; index < demography->num_migrations; index++) {
        const spoor_migration *flow = &demography->migrations[index];
        if (born >= flow->end_time && born < flow->start_time) {
            double *row = shares_out + flow->dest * count;
            row[flow->source] += flow->rate * calendar.length;
            row[flow->dest] = fmax(row[flow->dest] - flow->rate * calendar.length, 0);
        }
    }
    for (size_t index = demography->num_pulses; index-- > 0;) {
        const spoor_pulse *pulse = &demography->pulses[index];
        if (pulse->time > born && pulse->time <= before) {
            spoor_divert_shares(shares_out, count, pulse->dest, pulse->sources, pulse->num_sources);
        }
    }
    for (size_t deme = count; deme-- > 0;) {
        const spoor_deme *own = &demography->demes[deme];
        if (spoor_deme_start(own) <= before) {
            spoor_divert_shares(shares_out, count, deme, own->ancestors, own->num_ancestors);
        }
    }
}

static double older(double time, double other)
{
    return isfinite(other) ? fmax(time, other) : time;
}

double spoor_oldest_change(const spoor_demography *demography)
{
    double time = 0;
    for (size_t deme = 0; deme < demography->num_demes; deme++) {
        const spoor_epoch *first = demography->demes[deme].epochs;
        time = older(older(time, first->start_time), first->end_time);
    }
    for (size_t index = 0; index < demography->num_migrations; index++) {
        const spoor_migration *flow = &demography->migrations[index];
        time = older(older(time, flow->start_time), flow->end_time);
    }
    for (size_t index = 0; index < demography->num_pulses; index++) {
        time = older(time, demography->pulses[index].time);
    }
    return time;
}
