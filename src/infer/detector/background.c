#include "infer/detector/background.h"

#include <assert.h>
#include <math.h>
#include <string.h>

#include "base/numeric.h"

enum {
    HISTOGRAM_BARS = 2048
};

static const float histogram_reach = 7; /* Every statistic lies within this of 0, or nearly. */

/* A window counts towards what is ordinary if it has this share of the best coverage. */
static const float least_coverage = 0.6F;

typedef struct {
    uint32_t bars[HISTOGRAM_BARS];
    double total;
} histogram;

static void histogram_add(histogram *self, float value)
{
    const float bar = (value + histogram_reach) * (HISTOGRAM_BARS / (2 * histogram_reach)) + 0.5F;
    self->bars[(size_t) SPOOR_CLAMP(bar, 0, HISTOGRAM_BARS - 1)]++;
    self->total++;
}

/* Leaves the histogram empty. */
static spoor_typical take_typical(histogram *self)
{
    static const double slices[][2] = {
        {0.25, 0.75}, {0.1, 0.4}, {0.6, 0.9}, {0.02, 0.1}, {0.9, 0.98}};
    double means[SPOOR_COUNT(slices)] = {0};
    double below = 0;
    for (size_t bar = 0; bar < HISTOGRAM_BARS; bar++) {
        if (self->bars[bar] == 0) {
            continue;
        }
        const double value = histogram_reach * (2.0 * (double) bar / HISTOGRAM_BARS - 1);
        const double above = below + self->bars[bar] / self->total;
        for (size_t slice = 0; slice < SPOOR_COUNT(slices); slice++) {
            const double *bounds = slices[slice];
            const double overlap = SPOOR_MIN(above, bounds[1]) - SPOOR_MAX(below, bounds[0]);
            means[slice] += value * SPOOR_MAX(overlap, 0) / (bounds[1] - bounds[0]);
        }
        below = above;
    }
    memset(self, 0, sizeof(*self));
    const double between_slices = 1.406; /* In normal deviations. */
    return (spoor_typical){(float) means[0], (float) ((means[2] - means[1]) / between_slices),
                           (float) (means[0] - means[3]), (float) (means[4] - means[0])};
}

/* A window's share, drawn towards the genome's by `prior` more trials. */
static float shrunk_share(const double *sums, const double *totals, int sum, double prior)
{
    const double usual = totals[sum] / fmax(totals[sum + 1], 1);
    return (float) ((sums[sum] + prior * usual) / (sums[sum + 1] + prior));
}

void spoor_window_statistics(const spoor_background *background, const spoor_bins *bins, int scale,
                             size_t window, float statistics_out[SPOOR_NUM_WINDOW_STATISTICS])
{
    const spoor_scale_layout layout = spoor_scale_of(bins->count, scale);
    const size_t first = (SPOOR_MAX(window + 1, layout.blocks) - layout.blocks) << layout.level;
    const size_t end = SPOOR_MIN((window + 1) << layout.level, bins->count);
    double sums[SPOOR_NUM_SUMS];
    for (int sum = 0; sum < SPOOR_NUM_SUMS; sum++) {
        sums[sum] = bins->sums[end][sum] - bins->sums[first][sum];
    }
    float *out = memset(statistics_out, 0, SPOOR_NUM_WINDOW_STATISTICS * sizeof(float));
    if (sums[SPOOR_SUM_BASES] < 1) {
        return;
    }
    const double *totals = background->totals;
    const double share = sums[SPOOR_SUM_BASES] / totals[SPOOR_SUM_BASES];
    out[SPOOR_WINDOW_COVERAGE] = (float) fmin(ldexp(share * background->num_bins, -scale), 1.3);
    if (background->has_map) {
        const double usual = (double) (end - first) * bins->binning.morgans;
        out[SPOOR_WINDOW_MORGANS] = logf((float) (sums[SPOOR_SUM_MORGANS] / usual) + 0.03F);
    }
    for (int sum = SPOOR_SUM_SINGLETONS; sum <= SPOOR_SUM_SUBSTITUTIONS; sum++) {
        const double noise = sum == SPOOR_SUM_DIFFERENCES ? 0.4 : 1.5;
        out[sum] = logf((float) ((sums[sum] + noise) / (share * totals[sum] + noise)));
    }
    if (bins->borders == NULL) {
        return;
    }
    const double per_bin = totals[SPOOR_SUM_EXPECTED_HETEROZYGOTES] / background->num_bins;
    out[SPOOR_WINDOW_HETEROZYGOTES] =
        shrunk_share(sums, totals, SPOOR_SUM_HETEROZYGOTES, per_bin + 1);
    out[SPOOR_WINDOW_R2] = shrunk_share(sums, totals, SPOOR_SUM_NEAR_R2, 4);
    out[SPOOR_WINDOW_FOUR_GAMETES] = sqrtf(shrunk_share(sums, totals, SPOOR_SUM_FOUR_GAMETES, 6));
    for (int mean = 0; mean < SPOOR_NUM_CORE_MEANS; mean++) {
        out[SPOOR_WINDOW_CORES + mean] = shrunk_share(sums, totals, SPOOR_SUM_CORES + 2 * mean, 3);
    }
    memcpy(out + SPOOR_WINDOW_SHARING, bins->sharing[scale][window], sizeof(**bins->sharing));
}

static size_t own_end(const spoor_bins *bins)
{
    return bins->count - bins->margins[1];
}

static void measure_windows(const spoor_bins *stretches, size_t count, int scale, histogram *room,
                            spoor_background *background)
{
    size_t longest = 0;
    for (size_t index = 0; index < count; index++) {
        longest = SPOOR_MAX(longest, stretches[index].count);
    }
    const float least = least_coverage * fminf(ldexpf((float) longest, -scale), 1);
    for (const spoor_bins *bins = stretches; bins < stretches + count; bins++) {
        const spoor_scale_layout layout = spoor_scale_of(bins->count, scale);
        const size_t end =
            bins->margins[1] > 0 ? own_end(bins) >> layout.level : layout.num_windows;
        for (size_t window = bins->margins[0] >> layout.level; window < end; window++) {
            float statistics[SPOOR_NUM_WINDOW_STATISTICS];
            spoor_window_statistics(background, bins, scale, window, statistics);
            for (int index = 0;
                 statistics[SPOOR_WINDOW_COVERAGE] >= least && index < SPOOR_NUM_WINDOW_STATISTICS;
                 index++) {
                histogram_add(&room[index], statistics[index]);
            }
        }
    }
    for (int index = 0; index < SPOOR_NUM_WINDOW_STATISTICS; index++) {
        const bool is_met = room[index].total > 0 || scale == 0;
        background->windows[scale][index] =
            is_met ? take_typical(&room[index]) : background->windows[scale - 1][index];
    }
}

static void measure_borders(const spoor_bins *stretches, size_t count, histogram *room,
                            spoor_background *background)
{
    histogram *clustering = room + SPOOR_NUM_CORE_CLASSES * SPOOR_SCALED_CORE_STATISTICS;
    for (const spoor_bins *bins = stretches; bins < stretches + count; bins++) {
        for (size_t index = bins->margins[0]; bins->borders != NULL && index < own_end(bins);
             index++) {
            const spoor_border *border = &bins->borders[index];
            for (int at = 0; room + at < clustering; at++) {
                const float *core = border->cores[at / SPOOR_SCALED_CORE_STATISTICS];
                if (!isnan(core[SPOOR_CORE_LENGTH])) {
                    histogram_add(&room[at], core[at % SPOOR_SCALED_CORE_STATISTICS]);
                }
            }
            for (int reach = 0; border->clustering[3] > 0 && reach < 2; reach++) {
                histogram_add(&clustering[reach], log1pf(border->clustering[2 * reach]));
            }
        }
    }
    for (int at = 0; room + at < clustering; at++) {
        background->cores[at / SPOOR_SCALED_CORE_STATISTICS][at % SPOOR_SCALED_CORE_STATISTICS] =
            take_typical(&room[at]);
    }
    background->clustering[0] = take_typical(&clustering[0]);
    background->clustering[1] = take_typical(&clustering[1]);
}

/* The kind of data, and the genome's spectrum and LD. Each is scaled to about -1 .. 1. */
static float *describe_sample(const spoor_background *background, const spoor_contig *contig,
                              float *out)
{
    const spoor_panel *panel = &contig->panels[0];
    const double *totals = background->totals;
    const bool has_genotypes = panel->derived != NULL;
    *out++ = logf((float) SPOOR_MIN(panel->num_haplotypes, SPOOR_DETECTOR_HAPLOTYPES) / 50);
    *out++ = logf((float) SPOOR_CLAMP(background->num_bins, 60, 5000) / 1500) / 2;
    *out++ = (float) !has_genotypes;
    *out++ = (float) (has_genotypes && !panel->phased);
    *out++ = (float) (has_genotypes && panel->ploidy != 2);
    *out++ = (float) (totals[SPOOR_SUM_HIGH_DERIVED] + totals[SPOOR_SUM_NEARLY_FIXED] > 0);
    *out++ = (float) background->has_map;
    for (int sum = SPOOR_SUM_SINGLETONS; sum <= SPOOR_SUM_SUBSTITUTIONS; sum++) {
        if (sum != SPOOR_SUM_DIFFERENCES) {
            *out++ =
                logf((float) (totals[sum] / fmax(totals[SPOOR_SUM_DIFFERENCES], 1)) + 0.1F) + 0.5F;
        }
    }
    *out++ = 2 * shrunk_share(totals, totals, SPOOR_SUM_HETEROZYGOTES, 1) - 1.5F;
    *out++ = 5 * shrunk_share(totals, totals, SPOOR_SUM_NEAR_R2, 1) - 2;
    *out++ = logf(shrunk_share(totals, totals, SPOOR_SUM_FOUR_GAMETES, 1) + 0.05F) + 1;
    return out;
}

static void describe_genome(const spoor_contig *contig, spoor_background *background)
{
    float *out = describe_sample(background, contig, background->context);
    for (int scale = 1; scale <= 5; scale += 2) {
        const spoor_typical *typical = background->windows[scale];
        for (int degree = 0; degree < SPOOR_NUM_DEGREES; degree++) {
            const spoor_typical *pairs = &typical[SPOOR_WINDOW_SHARING + 2 * degree];
            *out++ = logf(pairs[0].centre + 0.05F) + 1.2F;
            *out++ = logf(pairs[0].spread + 0.01F) + 2.7F;
            *out++ = logf(pairs[1].centre + 0.05F) + 1.2F;
            *out++ = logf(pairs[1].above + 0.02F) + 1.7F;
        }
        *out++ = logf(typical[SPOOR_SUM_DIFFERENCES].spread + 0.05F) + 1;
        *out++ = logf(typical[SPOOR_SUM_DIFFERENCES].below + 0.1F) + 0.3F;
        *out++ = logf(typical[SPOOR_SUM_DIFFERENCES].above + 0.1F) + 0.3F;
        *out++ = logf(typical[SPOOR_SUM_RARE].spread + 0.05F) + 1;
        *out++ = logf(typical[SPOOR_WINDOW_FOUR_GAMETES].spread + 0.02F) + 2.3F;
        *out++ = logf(typical[SPOOR_WINDOW_FOUR_GAMETES].below + 0.02F) + 1.7F;
    }
    for (int class = 0; class < SPOOR_NUM_CORE_CLASSES; class ++) {
        const spoor_typical *core = background->cores[class];
        *out++ = core[SPOOR_CORE_LENGTH].centre - 2;
        *out++ = 4 * core[SPOOR_CORE_GENETIC_LENGTH].spread - 2;
        *out++ = 2 * core[SPOOR_CORE_FAR_DIVERSITY].centre + 0.5F;
    }
    const spoor_typical *means = background->windows[5] + SPOOR_WINDOW_CORES;
    *out++ = 4 * means[SPOOR_MEAN_CONTRAST_SIZE].centre - 2.5F;
    *out++ = logf(means[SPOOR_MEAN_CONTRAST_SIZE].above + 0.03F) + 1.5F;
    *out++ = means[SPOOR_MEAN_GENETIC_LENGTH].centre - 1;
    *out++ = logf(means[SPOOR_MEAN_GENETIC_LENGTH].above + 0.05F) + 0.7F;
    *out++ = 2 * background->clustering[0].centre - 2;
    *out++ = 2 * background->clustering[1].centre - 3;
    *out++ = 2 * background->windows[3][SPOOR_WINDOW_MORGANS].spread;
    *out++ = 4 * background->windows[3][SPOOR_SUM_SUBSTITUTIONS].spread;
    assert(out == background->context + SPOOR_NUM_CONTEXT);
}

bool spoor_background_measure(const spoor_bins *stretches, size_t count, const spoor_contig *contig,
                              spoor_background *background_out)
{
    spoor_background *background = background_out;
    *background = (spoor_background){stretches[0].binning, .has_map = contig->has_map};
    for (const spoor_bins *bins = stretches; bins < stretches + count; bins++) {
        for (int sum = 0; sum < SPOOR_NUM_SUMS; sum++) {
            background->totals[sum] +=
                bins->sums[own_end(bins)][sum] - bins->sums[bins->margins[0]][sum];
        }
        for (size_t bin = bins->margins[0]; bin < own_end(bins); bin++) {
            background->num_bins +=
                bins->sums[bin + 1][SPOOR_SUM_BASES] > bins->sums[bin][SPOOR_SUM_BASES];
        }
    }
    spoor_arena arena = {0};
    histogram *room =
        SPOOR_NEW(&arena, histogram, SPOOR_NUM_CORE_CLASSES * SPOOR_SCALED_CORE_STATISTICS + 2);
    if (room == NULL) {
        return false;
    }
    for (int scale = 0; scale < SPOOR_NUM_SCALES; scale++) {
        measure_windows(stretches, count, scale, room, background);
    }
    measure_borders(stretches, count, room, background);
    describe_genome(contig, background);
    spoor_arena_free(&arena);
    return true;
}
