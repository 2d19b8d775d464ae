#include "model/trajectory.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/numeric.h"
#include "base/reverse.h"

double *spoor_trajectory_add(spoor_trajectory *trajectory, double time)
{
    const size_t row = trajectory->count;
    if (!SPOOR_RESERVE(trajectory->time, trajectory->time_capacity, row + 1) ||
        !SPOOR_RESERVE(trajectory->frequency, trajectory->frequency_capacity,
                       (row + 1) * trajectory->num_demes)) {
        return NULL;
    }
    trajectory->time[trajectory->count++] = time;
    return memset(trajectory->frequency + row * trajectory->num_demes, 0,
                  trajectory->num_demes * sizeof(double));
}

const double *spoor_trajectory_at(const spoor_trajectory *trajectory, double time)
{
    const size_t next = spoor_lower_bound_real(trajectory->time, trajectory->count, time);
    const bool on_row = next == 0 || (next < trajectory->count && trajectory->time[next] == time);
    return trajectory->frequency + (on_row ? next : next - 1) * trajectory->num_demes;
}

void spoor_trajectory_reverse(spoor_trajectory *trajectory)
{
    spoor_reverse(trajectory->time, trajectory->count, sizeof(double));
    spoor_reverse(trajectory->frequency, trajectory->count, trajectory->num_demes * sizeof(double));
}

void spoor_trajectory_free(spoor_trajectory *trajectory)
{
    free(trajectory->time);
    free(trajectory->frequency);
    *trajectory = (spoor_trajectory){0};
}
