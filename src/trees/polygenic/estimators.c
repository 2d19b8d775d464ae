#include "trees/polygenic/estimators.h"

#include "base/numeric.h"

const char *const spoor_estimator_names[] = {"proportion", "waiting_time", "lineages_remaining"};

/* The true coalescences within a class. */
typedef struct {
    const double *times;
    size_t tips;
} subtree;

static size_t lost_by(subtree side, double time)
{
    return spoor_lower_bound_real(side.times, side.tips - 1, nextafter(time, INFINITY));
}

static double lineages_at(subtree side, double time)
{
    return (double) (side.tips - lost_by(side, time));
}

/* A class's size in haplotypes, or NaN; and its variance over its square. */
typedef struct {
    double size, relative_variance;
} class_size;

static class_size size_by_waiting(subtree side, double time)
{
    const size_t known = spoor_lower_bound_real(side.times, side.tips - 1, INFINITY);
    if (known == 0) {
        return (class_size){NAN};
    }
    /* The wait that holds `time`, or the last. Tied coalescences end it together. */
    const double end = side.times[SPOOR_MIN(lost_by(side, time), known - 1)];
    const size_t before = spoor_lower_bound_real(side.times, known, end);
    const size_t most = side.tips - before, fewest = side.tips - lost_by(side, end);
    const double expected = 1 / (double) fewest - 1 / (double) most;
    double squares = 0;
    for (size_t lineages = fewest + 1; lineages <= most; lineages++) {
        squares += pow((double) lineages * (double) (lineages - 1), -2);
    }
    const double wait = end - (before == 0 ? 0 : side.times[before - 1]);
    return (class_size){wait / (2 * expected), squares / (expected * expected)};
}

static double coalescent_time(subtree side, double lineages)
{
    const double start = 1 - 1 / (double) side.tips;
    return lineages == 1 ? 2 * start : 2 * log(start / (1 - 1 / lineages));
}

/* From the slope between the grid points, either side of an interval, at which the count changed.
 * Beyond the last change, the last slope goes on. */
static double size_by_remaining(subtree side, const double *times, size_t count, size_t index)
{
    const size_t in_view = lost_by(side, times[count - 1]);
    if (in_view == lost_by(side, 0)) {
        return NAN;
    }
    const double change = side.times[SPOOR_MIN(lost_by(side, times[index - 1]), in_view - 1)];
    const size_t older = spoor_lower_bound_real(times, count, change);
    const size_t lost = lost_by(side, times[older - 1]);
    const size_t younger =
        lost == 0 ? 0 : spoor_lower_bound_real(times, count, side.times[lost - 1]);
    return (times[older] - times[younger]) /
           (coalescent_time(side, lineages_at(side, times[older])) -
            coalescent_time(side, lineages_at(side, times[younger])));
}

/* The variance of the coalescent time that a count of lineages implies, but for a factor. */
static double clock_noise(double lineages, double span, double size)
{
    const double left = lineages / (lineages + (1 - lineages) * exp(-span / (2 * size)));
    return 1 / left + 1 / (left - 1) - 1 / lineages - 1 / (lineages - 1) - span / size;
}

static spoor_past_frequency by_remaining(const subtree *sides, const double *times, size_t count,
                                         size_t index)
{
    const double derived = size_by_remaining(sides[0], times, count, index);
    const double ancestral = size_by_remaining(sides[1], times, count, index);
    const double p = derived / (derived + ancestral);
    const double span = times[index] - times[index - 1];
    const double lineages[] = {lineages_at(sides[0], times[index - 1]),
                               lineages_at(sides[1], times[index - 1])};
    if (lineages[0] == 1 && lineages[1] == 1) {
        return (spoor_past_frequency){p, 1.0 / 12};
    }
    const double cap = 2 * pow(p * (1 - p), 2);
    const double noise = p * p * clock_noise(lineages[0], span, derived) +
                         (1 - p) * (1 - p) * clock_noise(lineages[1], span, ancestral);
    const double variance = 2 * cap * noise / pow(span / (derived + ancestral), 2);
    return (spoor_past_frequency){p, variance >= 0 && variance < cap ? variance : cap};
}

spoor_past_frequency spoor_frequency_at(const spoor_allele_tree *tree, spoor_estimator estimator,
                                        const double *times, size_t count, size_t index)
{
    const subtree sides[] = {{tree->derived.times, tree->derived.num_times},
                             {tree->ancestral.times, tree->ancestral.num_times + 1}};
    const double *top = &sides[0].times[sides[0].tips - 1];
    const double time = times[index];
    /* The mutation is put midway along its branch. */
    if (index > 0 && time >= (*top + (sides[0].tips > 1 ? top[-1] : 0)) / 2) {
        return (spoor_past_frequency){0, 0};
    }
    spoor_past_frequency estimate = {NAN};
    if (index > 0 && estimator == SPOOR_BY_WAITING_TIME) {
        const class_size derived = size_by_waiting(sides[0], time);
        const class_size ancestral = size_by_waiting(sides[1], time);
        const double p = derived.size / (derived.size + ancestral.size);
        estimate = (spoor_past_frequency){
            p, pow(p * (1 - p), 2) * (derived.relative_variance + ancestral.relative_variance)};
    } else if (index > 0 && estimator == SPOOR_BY_LINEAGES_REMAINING) {
        estimate = by_remaining(sides, times, count, index);
    }
    const double lineages = lineages_at(sides[0], time) + lineages_at(sides[1], time);
    const double share = lineages_at(sides[0], time) / lineages;
    return isnan(estimate.frequency) ? (spoor_past_frequency){share, share * (1 - share) / lineages}
                                     : estimate;
}

/* The neutral variance of a class's summed tip lengths (Fu and Li 1993). */
static double tip_variance(uint32_t tips)
{
    const double m = tips;
    return tips == 2 ? 1 : 2 * (m * spoor_harmonic(tips) - 2 * (m - 1)) / ((m - 1) * (m - 2));
}

double spoor_tip_contrast(const spoor_local_tree *tree, const uint64_t *derived,
                          const uint64_t *missing)
{
    double length[2] = {0};
    uint32_t tips[2] = {0};
    for (size_t tip = 0; tip < tree->num_tips; tip++) {
        const spoor_local_node *node = &tree->nodes[tip];
        if (node->parent != SPOOR_NONE && (missing == NULL || !spoor_bit(missing, tip))) {
            length[spoor_bit(derived, tip)] += tree->nodes[node->parent].time - node->time;
            tips[spoor_bit(derived, tip)]++;
        }
    }
    return tips[0] < 2 || tips[1] < 2 ? 0
                                      : (length[0] / tips[0] - length[1] / tips[1]) /
                                            sqrt(tip_variance(tips[0]) + tip_variance(tips[1]));
}
