#include "arg/levels.h"

#include <math.h>
#include <string.h>

#include "base/numeric.h"

/* In units of the population's size: levels are even below the first and geometric above it, up
 * to the second. */
#define FINEST_TIME 0.003
#define OLDEST_TIME 14.0

/* Tips shorten as the sample grows, so the first is at most this over its size. */
#define FINEST_IN_TIPS 6.0

/* Taken when nothing varies. */
#define USUAL_SIZE 10000

enum {
    /* At which a history's rate is averaged over a level. */
    POINTS_PER_LEVEL = 16,
    /* The edges that a history may set, and the levels that are left above the oldest. */
    MOST_ANCHORS = 11,
    LEVELS_ABOVE_SPLITS = 3
};

/* Of the edges of a level between two anchors. Threading does not use a much thinner one. */
#define LEAST_RATIO 1.02

/* The top edge is at least this times the oldest split, plus half of OLDEST_TIME. */
#define ABOVE_OLDEST_SPLIT 1.25

static double size_from_diversity(const spoor_variants *variants)
{
    double differences = 0;
    for (size_t column = 0; column < variants->num_columns; column++) {
        differences += variants->columns[column].heterozygosity;
    }
    const double size = differences / (4 * variants->borders[variants->num_columns].mutation);
    return size > 0 && isfinite(size) ? SPOOR_CLAMP(size, 1, 1e12) : USUAL_SIZE;
}

spoor_levels spoor_levels_for(const spoor_variants *variants, double size)
{
    size = isnan(size) ? size_from_diversity(variants) : size;
    double oldest_sample = 0;
    for (uint32_t haplotype = 0; haplotype < variants->panel.num_haplotypes; haplotype++) {
        oldest_sample = fmax(oldest_sample, variants->age[haplotype]);
    }
    const double finest = fmin(FINEST_TIME, FINEST_IN_TIPS / variants->panel.num_haplotypes) * size;
    const double ratio = 1 + fmax(OLDEST_TIME * size, 4 * oldest_sample) / finest;
    spoor_levels levels = {.size = size, .finest = finest};
    for (size_t level = 0; level < SPOOR_LEVELS; level++) {
        levels.edge[level + 1] = finest * (pow(ratio, (level + 1.0) / SPOOR_LEVELS) - 1);
        levels.centre[level] = finest * (pow(ratio, (level + 0.5) / SPOOR_LEVELS) - 1);
        levels.rate[level] = 1 / (2 * size);
    }
    return levels;
}

double spoor_size_behind(const spoor_demography *history, uint32_t deme, double time)
{
    const spoor_deme *forebear = &history->demes[spoor_demography_ancestor_at(history, deme, time)];
    return spoor_epoch_size(spoor_deme_epoch(forebear, time), time);
}

/* Give up the time that is nearest to the next, as often as need be. Returns how many are left. */
static size_t thin_anchors(const spoor_levels *levels, const double *times, size_t count,
                           double *anchors_out)
{
    size_t kept = 0;
    for (size_t index = 0; index < count; index++) {
        anchors_out[kept++] = times[index];
        size_t nearest = 0;
        double least = INFINITY;
        for (size_t place = 0; place + 1 < kept; place++) {
            const double ratio =
                (anchors_out[place + 1] + levels->finest) / (anchors_out[place] + levels->finest);
            nearest = ratio < least ? place : nearest;
            least = fmin(ratio, least);
        }
        if (kept > MOST_ANCHORS || least < LEAST_RATIO) {
            kept--;
            memmove(anchors_out + nearest, anchors_out + nearest + 1,
                    (kept - nearest) * sizeof(*anchors_out));
        }
    }
    return kept;
}

static void lay_between(spoor_levels *levels, size_t first, size_t last, double time)
{
    const double low = levels->edge[first] + levels->finest;
    const double ratio = pow((time + levels->finest) / low, 1.0 / (double) (last - first));
    for (size_t level = first; level < last; level++) {
        levels->centre[level] = low * pow(ratio, (double) (level - first) + 0.5) - levels->finest;
        levels->edge[level + 1] = low * pow(ratio, (double) (level - first) + 1) - levels->finest;
    }
    levels->edge[last] = time;
}

size_t spoor_levels_anchor(spoor_levels *levels, const double *times, size_t count)
{
    double anchors[MOST_ANCHORS + 1];
    const size_t kept = thin_anchors(levels, times, count, anchors);
    const double oldest = fmax(
        levels->edge[SPOOR_LEVELS],
        count == 0 ? 0 : ABOVE_OLDEST_SPLIT * times[count - 1] + OLDEST_TIME / 2 * levels->size);
    size_t first = 0;
    for (size_t index = 0; index < kept; index++) {
        const double place =
            SPOOR_LEVELS * log1p(anchors[index] / levels->finest) / log1p(oldest / levels->finest);
        const size_t room = SPOOR_LEVELS - LEVELS_ABOVE_SPLITS - (kept - 1 - index);
        const size_t last = SPOOR_CLAMP((size_t) lround(place), first + 1, room);
        lay_between(levels, first, last, anchors[index]);
        first = last;
    }
    lay_between(levels, first, SPOOR_LEVELS, oldest);
    return count - kept;
}

double spoor_mean_rate(const spoor_levels *levels, size_t level, const spoor_demography *history,
                       uint32_t deme)
{
    const double width = levels->edge[level + 1] - levels->edge[level];
    double sum = 0;
    for (int point = 0; point < POINTS_PER_LEVEL; point++) {
        const double time = levels->edge[level] + width * (point + 0.5) / POINTS_PER_LEVEL;
        sum += 1 / (2 * spoor_size_behind(history, deme, time));
    }
    return sum / POINTS_PER_LEVEL;
}

void spoor_levels_follow(spoor_levels *levels, const spoor_demography *history, const char *name)
{
    const uint32_t sampled = spoor_demography_sampled(history, name);
    for (size_t level = 0; level < SPOOR_LEVELS; level++) {
        levels->rate[level] = spoor_mean_rate(levels, level, history, sampled);
    }
}

size_t spoor_level_of(const spoor_levels *levels, double time)
{
    return spoor_lower_bound_real(levels->edge + 1, SPOOR_LEVELS - 1, time);
}
