#include "pipeline/scan/tail.h"

#include <math.h>

#include "base/numeric.h"

enum {
    TOP_PEAKS = 40
};

static double base_of_top(const spoor_peak_tail *tail)
{
    return tail->count > tail->num_top ? tail->heights[tail->count - tail->num_top - 1] : 0;
}

spoor_peak_tail spoor_tail_fit(const spoor_tracks *tracks, const float *scores, spoor_arena *arena)
{
    spoor_peak_tail tail = {.exposure = fmax((double) spoor_tracks_exposure(tracks), 1)};
    const spoor_peak *peaks = spoor_peaks_find(tracks, scores, arena, &tail.count);
    tail.heights = SPOOR_NEW(arena, double, tail.count);
    if (arena->failed) {
        return (spoor_peak_tail){0};
    }
    for (size_t peak = 0; peak < tail.count; peak++) {
        tail.heights[peak] = peaks[peak].height;
    }
    spoor_sort_reals(tail.heights, tail.count);
    tail.num_top = SPOOR_MIN(TOP_PEAKS, tail.count / 3);
    for (size_t peak = tail.count - tail.num_top; peak < tail.count; peak++) {
        tail.total_excess += tail.heights[peak] - base_of_top(&tail);
    }
    return tail;
}

/* The exponential's scale is itself an estimate. Averaging over it gives a Lomax tail, which is
 * the heavier the further it is taken beyond the simulations. */
double spoor_tail_rate(const spoor_peak_tail *tail, double height)
{
    const double excess = height - base_of_top(tail);
    const double top = (double) tail->num_top;
    if (excess > 0 && tail->total_excess > 0) {
        return (top + 1) * pow(1 + excess / tail->total_excess, -top) / tail->exposure;
    }
    const size_t lower = spoor_lower_bound_real(tail->heights, tail->count, height);
    return (double) SPOOR_MAX(tail->count - lower, 1) / tail->exposure;
}

double spoor_tail_height(const spoor_peak_tail *tail, double rate)
{
    const double peaks = rate * tail->exposure;
    const double top = (double) tail->num_top;
    if (tail->total_excess <= 0) {
        return INFINITY;
    }
    if (peaks < top + 1) {
        return base_of_top(tail) + tail->total_excess * (pow(peaks / (top + 1), -1 / top) - 1);
    }
    return tail->heights[tail->count - (size_t) fmin(peaks, (double) tail->count)];
}
