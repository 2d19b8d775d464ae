/* How many of n haplotypes are migrants, if a pulse was followed by drift alone. Drift is time
 * over 2N, summed since the pulse. */
#pragma once

#include <stddef.h>

/* Larger samples are scaled down to this, as it is the population's frequency that matters. */
#define SPOOR_MOST_DRIFTING 200

typedef struct {
    size_t n;
    double share, drift;
    double chance[SPOOR_MOST_DRIFTING + 1]; /* Of each count. */
    double slope[SPOOR_MOST_DRIFTING + 1];  /* Of that chance against the share's log odds. */
} spoor_drift;

/* Before any drift. */
spoor_drift spoor_drift_start(size_t n, double share);

/* Go on by a few percent. */
void spoor_drift_step(spoor_drift *self);

/* The likeliest, given the length of genome with each count from 0 to n. Some must have one. */
spoor_drift spoor_drift_fit(const double *lengths, size_t n);

/* The chance of `count` or more. */
double spoor_drift_tail(const spoor_drift *self, size_t count);

/* How often the count rises to `count` or more along the genome, if each ancestor at the pulse
 * draws its origin anew once in a unit of length. By Russo's formula that is the tail's slope. */
double spoor_drift_upcrossings(const spoor_drift *self, size_t count);
