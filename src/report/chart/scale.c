#include "report/chart/scale.h"

#include <stdio.h>
#include <string.h>

void spoor_extent_add(spoor_extent *extent, const double *values, size_t count)
{
    spoor_extent wider = *extent; /* The values might alias it. */
    for (size_t index = 0; index < count; index++) {
        const double value = values[index];
        if (isfinite(value)) {
            const double positive = value > 0 ? value : INFINITY;
            wider.low = value < wider.low ? value : wider.low;
            wider.high = value > wider.high ? value : wider.high;
            wider.least_positive =
                positive < wider.least_positive ? positive : wider.least_positive;
        }
    }
    *extent = wider;
}

static void fit_range(spoor_axis_scale *scale, spoor_extent extent)
{
    const spoor_axis *axis = scale->axis;
    double low = axis->log ? log10(extent.least_positive) : extent.low;
    double high = axis->log ? log10(extent.high) : extent.high;
    if (!(low <= high)) {
        low = 0;
        high = 1;
    }
    const bool from_zero = axis->from_zero && !axis->log;
    if (from_zero) {
        low = fmin(low, 0);
        high = fmax(high, 0);
    }
    /* Values that are all alike, or differ only by rounding, still need a range. */
    double margin = extent.exact ? 0 : 0.04 * (high - low);
    if (high - low <= 1e-12 * fabs(high)) {
        margin = axis->log || axis->whole || high == 0 ? 1 : fabs(high) / 2;
    }
    scale->low = from_zero && low == 0 ? 0 : low - margin;
    scale->high = high + fmax(margin, extent.headroom * (high - scale->low));
}

spoor_axis_scale spoor_axis_scale_fit(const spoor_axis *axis, spoor_extent extent, double start,
                                      double end)
{
    spoor_axis_scale scale = {
        .axis = axis,
        .low = axis->log ? log10(axis->low) : axis->low,
        .high = axis->log ? log10(axis->high) : axis->high,
        .from = axis->reversed ? end : start,
        .to = axis->reversed ? start : end,
    };
    if (!(scale.low < scale.high) || !isfinite(scale.high - scale.low)) {
        fit_range(&scale, extent);
    }
    return scale;
}

static void add_tick(const spoor_axis_scale *scale, double value, spoor_phrase label,
                     spoor_ticks *ticks)
{
    const double along =
        (spoor_axis_scale_place(scale, value) - scale->from) / (scale->to - scale->from);
    if (ticks->count < SPOOR_MOST_TICKS && along > -1e-9 && along < 1 + 1e-9) {
        ticks->at[ticks->count] = value;
        ticks->labels[ticks->count++] = label;
    }
}

/* The room that a label takes along its axis. */
static double reach(const char *label, bool level, double size)
{
    return level ? spoor_type_width(label, size) + 0.6 * size : size;
}

/* Take the label off each tick that is too near the last labelled one; true if any was. */
static bool drop_crowded(const spoor_axis_scale *scale, bool level, double size, spoor_ticks *ticks)
{
    bool dropped = false;
    double last_place = -INFINITY;
    double last_reach = 0;
    for (size_t tick = 0; tick < ticks->count; tick++) {
        char *label = ticks->labels[tick].text;
        const double place = spoor_axis_scale_place(scale, ticks->at[tick]);
        if (label[0] == '\0') {
            continue;
        }
        if (2 * fabs(place - last_place) < last_reach + reach(label, level, size)) {
            label[0] = '\0';
            dropped = true;
        } else {
            last_place = place;
            last_reach = reach(label, level, size);
        }
    }
    return dropped;
}

static void name_ticks(const spoor_axis_scale *scale, spoor_ticks *ticks)
{
    const size_t stride = (scale->axis->num_ticks - 1) / SPOOR_MOST_TICKS + 1;
    for (size_t index = 0; index < scale->axis->num_ticks; index += stride) {
        const spoor_tick tick = scale->axis->ticks[index];
        spoor_phrase label = {0};
        if (tick.label != NULL && strlen(tick.label) < sizeof(label.text)) {
            snprintf(label.text, sizeof(label.text), "%s", tick.label);
        }
        add_tick(scale, tick.at, label, ticks);
    }
}

/* Ticks at the multiples of `step`, which is a round number of the axis's units. */
static void step_ticks(const spoor_axis_scale *scale, double low, double high, double step,
                       spoor_ticks *ticks)
{
    const double unit = scale->axis->unit > 0 ? scale->axis->unit : 1;
    const int decimals = (int) fmax(0, -floor(log10(step) + 1e-9));
    const double largest = fmax(fabs(low), fabs(high)) / unit;
    const bool plain = largest >= 1e-4 && largest < 1e12;
    const double first = floor(low / unit / step);
    ticks->count = 0;
    for (int index = 0; index < SPOOR_MOST_TICKS && (first + index - 1) * step * unit <= high;
         index++) {
        const double value = (first + index) * step;
        if (value > 0 || !scale->axis->log) {
            add_tick(scale, value * unit,
                     plain && value != 0 ? spoor_say_fixed(value, decimals)
                                         : spoor_say_number(value, 6),
                     ticks);
        }
    }
}

/* The round numbers in order: ... 0.5, 1, 2, 5, 10 ..., with 1 at index 0. */
static double round_step(int index)
{
    const int decade = (int) floor(index / 3.0);
    return (double[]){1, 2, 5}[index - 3 * decade] * pow(10, decade);
}

static void linear_ticks(const spoor_axis_scale *scale, double low, double high, bool level,
                         double size, spoor_ticks *ticks)
{
    const double length = fabs(scale->to - scale->from);
    const double span = (high - low) / (scale->axis->unit > 0 ? scale->axis->unit : 1);
    const double least_gap =
        level ? fmax(3.8 * size, length / 12) : fmin(fmax(length / 5, 1.7 * size), 3 * size);
    const double least_step = fmax(span / length * least_gap, scale->axis->whole ? 1 : 1e-300);
    if (!isfinite(least_step)) {
        return;
    }
    int index = 3 * (int) floor(log10(least_step));
    while (round_step(index) < least_step) {
        index++;
    }
    step_ticks(scale, low, high, round_step(index), ticks);
    while (drop_crowded(scale, level, size, ticks)) {
        step_ticks(scale, low, high, round_step(++index), ticks);
    }
    /* One tick alone tells nothing of the scale. */
    if (ticks->count < 2 && (!scale->axis->whole || index > 0)) {
        step_ticks(scale, low, high, round_step(index - 1), ticks);
    }
}

static void log_ticks(const spoor_axis_scale *scale, bool level, double size, spoor_ticks *ticks)
{
    const double decades = scale->high - scale->low;
    /* From a span of five-fold, two of 1, 2 and 5 are always within it. */
    if (decades < 0.7) {
        linear_ticks(scale, pow(10, scale->low), pow(10, scale->high), level, size, ticks);
        return;
    }
    const double per_decade = fabs(scale->to - scale->from) / decades;
    const double widest = reach(spoor_say_number(pow(10, scale->high), 1).text, level, size);
    const double room = level ? fmax(5 * size, widest) : 1.8 * size;
    const int stride = (int) ceil(room / per_decade);
    const bool label_between = decades < 2 || 0.3 * per_decade >= room;
    for (int power = (int) floor(scale->low); power <= (int) ceil(scale->high); power++) {
        const int most_multiple = per_decade > 16 && decades < 9 ? 9 : 1;
        for (int multiple = 1; multiple <= most_multiple; multiple++) {
            const double value = multiple * pow(10, power);
            const bool labelled = multiple == 1 ? power % stride == 0
                                                : label_between && (multiple == 2 || multiple == 5);
            if (labelled || stride < 4) {
                add_tick(scale, value, labelled ? spoor_say_number(value, 1) : (spoor_phrase){0},
                         ticks);
            }
        }
    }
}

void spoor_axis_scale_ticks(const spoor_axis_scale *scale, bool level, double size,
                            spoor_ticks *ticks)
{
    ticks->count = 0;
    if (scale->axis->hidden || !isfinite(scale->high - scale->low)) {
        return;
    }
    if (scale->axis->num_ticks > 0) {
        name_ticks(scale, ticks);
    } else if (scale->axis->log) {
        log_ticks(scale, level, size, ticks);
    } else {
        linear_ticks(scale, scale->low, scale->high, level, size, ticks);
    }
    drop_crowded(scale, level, size, ticks);
}
