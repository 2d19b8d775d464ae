/* An allele's frequency in each deme, going back in time. Start from {0}. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Row i holds from time[i] to time[i + 1], and the first also for all more recent times. The last
 * time is the allele's origin, and its row is zero. */
typedef struct {
    size_t count;
    size_t num_demes;
    double *time;      /* Generations ago, rising. */
    double *frequency; /* `count` rows of `num_demes`. */
    size_t time_capacity, frequency_capacity;
} spoor_trajectory;

/* Add a row of zeros and return it; NULL if memory ran out. */
double *spoor_trajectory_add(spoor_trajectory *trajectory, double time);

/* The row that holds at `time`. */
const double *spoor_trajectory_at(const spoor_trajectory *trajectory, double time);

/* Turn the order of the rows round. */
void spoor_trajectory_reverse(spoor_trajectory *trajectory);

void spoor_trajectory_free(spoor_trajectory *trajectory);

static inline double spoor_trajectory_origin(const spoor_trajectory *trajectory)
{
    return trajectory->time[trajectory->count - 1];
}
