/* Ne from how far the background's frequencies wander: the maximum of their likelihood at s = 0,
 * in which each counts by its chance of being neutral. */
#pragma once

#include "infer/series/background.h"

/* In gene copies. Any may be infinite, where no drift shows. */
typedef struct {
    double best, low, high; /* A 95% interval. */
} spoor_drift_estimate;

/* Overwrites the background's scores. */
int spoor_estimate_drift(spoor_series_background *background, spoor_series_plan plan,
                         spoor_drift_estimate *estimate_out, spoor_error *error);
