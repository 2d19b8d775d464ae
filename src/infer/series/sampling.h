/* The timelines of a series, from how its samples turn out to be called. */
#pragma once

#include "infer/series/data.h"

typedef struct {
    spoor_series_timeline coarse, fine;
} spoor_series_timelines;

/* Fills the samples' `alleles`, and tells the user how they are taken. The timelines live in the
 * data's arena. */
int spoor_series_lay_timelines(spoor_series_data *data, const spoor_log *log,
                               spoor_series_timelines *timelines_out, spoor_error *error);
