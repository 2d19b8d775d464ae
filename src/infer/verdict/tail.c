#include "infer/verdict/tail.h"

#include <math.h>

#include "base/numeric.h"

/* A tail rests on its highest peaks. Of a sum of signals they must give the scale too. */
enum {
    TOP_PEAKS = 60,
    DETECTOR_TOP_PEAKS = 40
};

/* A Bayes factor passes e^h with a chance of at most e^-h, so the detector's tail has a scale near
 * 1 in any species. This is that of the top peaks in gigabases of neutral genome, under
 * bottlenecks, decline and islands; peaks under `detector_base` thin out more slowly. A null only
 * sets how many there are, unless its scale is greater by so many standard errors. */
static const double detector_base = 2, detector_scale = 1.15, clearly = 3;

/* A comparison's tail has a scale of 0.7 to 1.2 in neutral pairs and lines of demes. That counts
 * for so many peaks beside a null's own, which steadies the q-values. */
static const double comparison_scale = 1.05, comparison_certainty = 120;

/* Middling peaks lie within this many scales of the base. Higher ones may well be selected. */
static const double middling = 3.5;

/* A null that does not fit the data counts for this many peaks. That makes a peak of 8 scales
 * eight times as common as a trusted null has it. */
static const double misfit_certainty = 10;

double spoor_tail_bases(const spoor_tracks *tracks)
{
    return fmax((double) spoor_tracks_exposure(tracks), 1) * (double) tracks->width;
}

static double count_from(const spoor_peak_tail *tail, double height)
{
    return (double) (tail->count - spoor_lower_bound_real(tail->heights, tail->count, height));
}

spoor_peak_tail spoor_tail_fit(const spoor_scores *scores, spoor_arena *arena)
{
    spoor_peak_tail tail = {.bases = spoor_tail_bases(scores->tracks), .inflation = 1};
    const spoor_peak *peaks = spoor_peaks_find(scores->tracks, scores->highest, arena, &tail.count);
    tail.heights = SPOOR_NEW(arena, double, tail.count + 1);
    if (arena->failed) {
        return (spoor_peak_tail){0};
    }
    for (size_t peak = 0; peak < tail.count; peak++) {
        tail.heights[peak] = peaks[peak].height;
    }
    spoor_sort_reals(tail.heights, tail.count);
    const bool is_detector = scores->is_detector;
    const size_t below = tail.count - (is_detector ? SPOOR_MIN(DETECTOR_TOP_PEAKS, tail.count)
                                                   : SPOOR_MIN(TOP_PEAKS, tail.count / 3));
    tail.base = fmax(tail.heights[below - (below > 0)], is_detector ? detector_base : 0);
    const double above = count_from(&tail, nextafter(tail.base, INFINITY));
    for (size_t peak = tail.count - (size_t) above; peak < tail.count; peak++) {
        tail.scale += (tail.heights[peak] - tail.base) / above;
    }
    tail.measured_scale = tail.scale;
    tail.rate_at_base = (above + 1) / tail.bases;
    tail.certainty = is_detector ? INFINITY : above;
    const double least_scale = tail.scale / (1 + clearly / sqrt(above + 1));
    if (is_detector) {
        tail.scale = fmax(least_scale, detector_scale);
    } else if (scores->is_comparison) {
        tail.certainty += comparison_certainty;
        tail.scale =
            fmax(least_scale,
                 (above * tail.scale + comparison_certainty * comparison_scale) / tail.certainty);
    }
    return tail;
}

spoor_peak_tail spoor_tail_anchor(spoor_peak_tail null, const spoor_peak_tail *own)
{
    /* The top of a sum of signals starts too high for a small genome to have many peaks there. */
    const double low = isinf(null.certainty) ? detector_base : null.base - 2 * null.scale;
    const double high = low + middling * null.scale;
    const double expected =
        own->bases * (spoor_tail_rate(&null, low) - spoor_tail_rate(&null, high));
    const double found = count_from(own, low) - count_from(own, high);
    null.inflation = fmax((found - sqrt(found)) / fmax(expected, 1), 1);
    return null;
}

spoor_peak_tail spoor_tail_from_own(spoor_peak_tail null, const spoor_peak_tail *own)
{
    /* The mean of an exponential, from heights that are censored where middling ones end. */
    const double high = null.base + middling * null.scale;
    double excess = misfit_certainty * null.scale;
    null.certainty = misfit_certainty + count_from(own, null.base) - count_from(own, high);
    for (size_t peak = 0; peak < own->count; peak++) {
        excess += SPOOR_CLAMP(own->heights[peak], null.base, high) - null.base;
    }
    null.scale = fmax(excess / null.certainty, null.scale);
    return null;
}

/* A scale that is an estimate, when averaged over, gives a Lomax tail, which is the heavier the
 * further it is taken beyond the simulations. */
double spoor_tail_rate(const spoor_peak_tail *tail, double height)
{
    if (height < tail->base || tail->scale <= 0) {
        return tail->inflation * (count_from(tail, height) + 1) / tail->bases;
    }
    const double excess = (height - tail->base) / tail->scale;
    const double decay =
        isinf(tail->certainty) ? excess : tail->certainty * log1p(excess / tail->certainty);
    return tail->inflation * tail->rate_at_base * exp(-decay);
}

double spoor_tail_height(const spoor_peak_tail *tail, double rate)
{
    if (tail->scale <= 0) {
        return INFINITY;
    }
    const double decay = fmax(log(tail->inflation * tail->rate_at_base / rate), 0);
    return tail->base +
           tail->scale *
               (isinf(tail->certainty) ? decay : tail->certainty * expm1(decay / tail->certainty));
}
