/* How often neutral genomes have a peak of a given height. */
#pragma once

#include "infer/verdict/scores.h"

/* Rates are per scored base. Up to `base` peaks are counted, and above it their rate decays. */
typedef struct {
    double *heights; /* Ascending. */
    size_t count;
    double bases;
    double base, rate_at_base;
    double scale;          /* The mean height above the base. */
    double certainty;      /* How many peaks the scale rests on; infinite if it is known. */
    double inflation;      /* Multiplies every rate; see spoor_tail_anchor. */
    double measured_scale; /* Of its top peaks alone. */
} spoor_peak_tail;

/* The scored bases of some tracks. */
double spoor_tail_bases(const spoor_tracks *tracks);

/* In `arena`, which tells of a failure. */
spoor_peak_tail spoor_tail_fit(const spoor_scores *scores, spoor_arena *arena);

/* No null is right. If a genome has clearly more middling peaks than the null, all its peaks are
 * taken to be so much commoner. `own` is fitted to that genome. */
spoor_peak_tail spoor_tail_anchor(spoor_peak_tail null, const spoor_peak_tail *own);

/* For the detector's scores, where the null does not fit the data: the decay, and its uncertainty,
 * come from the genome's own middling peaks. */
spoor_peak_tail spoor_tail_from_own(spoor_peak_tail null, const spoor_peak_tail *own);

/* The rate of peaks that are at least this high. */
double spoor_tail_rate(const spoor_peak_tail *tail, double height);

/* The height from which peaks are this rare. */
double spoor_tail_height(const spoor_peak_tail *tail, double rate);
