/* How often neutral genomes throw up a peak of a given height. */
#pragma once

#include "pipeline/scan/peaks.h"

typedef struct {
    double *heights; /* Of the simulated peaks, ascending. */
    size_t count;
    double exposure; /* The windows that they came from. */
    size_t num_top;  /* The highest, which are smoothed and extended by an exponential. */
    double total_excess;
} spoor_peak_tail;

/* In `arena`, which tells of a failure. */
spoor_peak_tail spoor_tail_fit(const spoor_tracks *tracks, const float *scores, spoor_arena *arena);

/* Peaks per window that are at least this high. */
double spoor_tail_rate(const spoor_peak_tail *tail, double height);

/* The height from which peaks are this rare. */
double spoor_tail_height(const spoor_peak_tail *tail, double rate);
