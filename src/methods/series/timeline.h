/* Dated samples, grouped into the sampling points of each replicate. */
#pragma once

#include <stdint.h>

#include "base/memory.h"

typedef struct {
    double time; /* Generations since the first sample. */
    uint32_t replicate;
    double alleles; /* That it gives a typical SNP. */
} spoor_timed_sample;

typedef struct {
    double time;
    uint32_t replicate;
    int32_t gap; /* Among `gaps`: the time since the point before, or the start. -1 for none. */
    size_t first, end; /* Its samples, within `order`. */
    double alleles;
} spoor_time_point;

typedef struct {
    spoor_time_point *points; /* By replicate, then time. */
    size_t num_points;
    uint32_t *order, *point_of; /* The samples by point, and the point of each. */
    size_t num_samples;
    double *gaps; /* Each length once. */
    size_t num_gaps;
    double span;
    bool is_exact;     /* No date was moved. */
    bool shares_start; /* Replicates split from one population at time 0. */
} spoor_series_timeline;

/* Dates that lie closer than the span over `most_steps` are moved to even steps. There must be two
 * dates. False if memory ran out. */
bool spoor_series_timeline_lay(const spoor_timed_sample *samples, size_t count, size_t most_steps,
                               bool shares_start, spoor_arena *arena,
                               spoor_series_timeline *timeline_out);

static inline bool spoor_point_starts_replicate(const spoor_series_timeline *timeline, size_t point)
{
    return point == 0 || timeline->points[point - 1].replicate != timeline->points[point].replicate;
}

/* The point after the last of the replicate that has `point`. */
size_t spoor_replicate_end(const spoor_series_timeline *timeline, size_t point);

/* The replicates that were sampled twice, or that go on from a shared start. */
size_t spoor_series_timeline_replicates(const spoor_series_timeline *timeline);

/* The variance that sampling gives the fitted change of frequency over the span, over p(1 - p). */
double spoor_series_timeline_noise(const spoor_series_timeline *timeline);
