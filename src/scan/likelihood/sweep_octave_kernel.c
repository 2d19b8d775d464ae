/* Scoring an octave of reaches. The reaches are a node apart, so a site meets all of them at the
 * same fraction of the way between two nodes of its curve, and one read of sixteen nodes serves
 * all thirteen. Cubic interpolation is linear in the powers of that fraction: the sites are summed
 * by power, and interpolated once at the end. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/numeric.h"
#include "base/vector.h"
#include "base/vector_math.h"
#include "scan/likelihood/sweep_search.h"

enum {
    LANES = SPOOR_LANES(float),
    NODES_READ = 16,
    VECTORS = NODES_READ / LANES,
    POWERS = 4,
    NUM_REACHES = SPOOR_NODES_PER_OCTAVE + 1,
    LEAST_RUN = SPOOR_SWEEP_LEAST_RUN,
    /* Sites summed side by side, so that no addition waits for the one before. */
    INTERLEAVED = VECTORS == 1 ? 2 : 1,
};

/* A run is summed as one if its half-width is at most this share of its distance: about a node. */
static const double WIDEST_RUN = 0.06;

typedef struct {
    const spoor_sweep_search *search;
    double place;
    float least_node; /* The node that the shortest reach meets at distance 1. */
    spoor_floats sums[POWERS][VECTORS];
} octave_pass;

/* Where to read a curve at these distances, and the fractions of a node left over. */
static inline spoor_ints find_nodes(const octave_pass *self, spoor_floats distance,
                                    spoor_floats *fraction_out)
{
    const spoor_floats least = (spoor_floats){0} + SPOOR_LEAST_DISTANCE;
    const spoor_floats first = (spoor_floats){0};
    const spoor_floats last = first + (SPOOR_FIRST_NODE + SPOOR_SWEEP_NODES);
    spoor_floats node =
        self->least_node + (SPOOR_FIRST_NODE - 1) -
        SPOOR_NODES_PER_OCTAVE * spoor_log2_floats(spoor_max_floats(distance, least));
    node = spoor_min_floats(spoor_max_floats(node, first), last);
    const spoor_ints whole = __builtin_convertvector(node, spoor_ints);
    *fraction_out = node - __builtin_convertvector(whole, spoor_floats);
    return whole;
}

/* At most LEAST_RUN sites. */
static void add_sites(octave_pass *self, size_t begin, size_t count)
{
    const spoor_sweep_search *search = self->search;
    int32_t offsets[LEAST_RUN + LANES];
    float powers[POWERS][LEAST_RUN + LANES];
    for (size_t site = 0; site < count; site += LANES) {
        spoor_floats fraction;
        const spoor_ints node =
            find_nodes(self, spoor_distances(search->axis + begin + site, self->place), &fraction);
        *(spoor_ints *) &offsets[site] =
            *(const spoor_ints *) (search->curve + begin + site) * SPOOR_CURVE_LENGTH + node;
        *(spoor_floats *) &powers[1][site] = fraction;
        *(spoor_floats *) &powers[2][site] = fraction * fraction;
        *(spoor_floats *) &powers[3][site] = fraction * fraction * fraction;
    }
    offsets[count] = 0; /* An odd site's partner reads the zeros that start the first curve. */
    powers[1][count] = powers[2][count] = powers[3][count] = 0;

    const float *curves = search->model->curves;
    spoor_floats sums[INTERLEAVED][POWERS][VECTORS] = {0};
    for (size_t site = 0; site < count; site += INTERLEAVED) {
        for (int turn = 0; turn < INTERLEAVED; turn++) {
            const spoor_floats *nodes = (const spoor_floats *) (curves + offsets[site + turn]);
            for (int part = 0; part < VECTORS; part++) {
                sums[turn][0][part] += nodes[part];
                for (int power = 1; power < POWERS; power++) {
                    sums[turn][power][part] += powers[power][site + turn] * nodes[part];
                }
            }
        }
    }
    for (int turn = 0; turn < INTERLEAVED; turn++) {
        for (int power = 0; power < POWERS; power++) {
            for (int part = 0; part < VECTORS; part++) {
                self->sums[power][part] += sums[turn][power][part];
            }
        }
    }
}

static spoor_sweep_run *sum_run(const spoor_sweep_search *search, size_t begin, size_t count)
{
    spoor_sweep_run *run = calloc(1, sizeof(*run));
    const double *axis = search->axis + begin;
    const double width = axis[count - 1] - axis[0];
    for (size_t site = 0; run != NULL && site < count; site++) {
        const float *restrict curve =
            search->model->curves + search->curve[begin + site] * SPOOR_CURVE_LENGTH;
        const float x = width > 0 ? (float) (2 * (axis[site] - axis[0]) / width - 1) : 0;
        for (int node = 0; node < SPOOR_CURVE_LENGTH; node++) {
            run->moments[0][node] += curve[node];
            run->moments[1][node] += x * curve[node];
            run->moments[2][node] += x * x * curve[node];
        }
    }
    return run;
}

/* Threads that race to sum a run get the same numbers, and the loser throws its own away. */
static const spoor_sweep_run *find_run(const spoor_sweep_search *search, size_t begin, size_t count)
{
    spoor_sweep_run *_Atomic *slot = &search->runs[(2 * begin + count) / LEAST_RUN - 1];
    spoor_sweep_run *found = *slot;
    if (found == NULL) {
        spoor_sweep_run *made = sum_run(search, begin, count);
        if (atomic_compare_exchange_strong(slot, &found, made)) {
            return made;
        }
        free(made);
    }
    return found;
}

/* A run's sites meet their curves a little to either side of where its centre does, and its
 * moments give the powers of those shifts up to the second. */
static void add_run(octave_pass *self, const spoor_sweep_run *run, double first, double last)
{
    const double offset = (first + last) / 2 - self->place;
    const float spread = (float) ((last - first) / 2 / offset);
    const float shift = spread * (float) (SPOOR_NODES_PER_OCTAVE / M_LN2);
    spoor_floats fractions;
    const int node = find_nodes(self, (spoor_floats){0} + (float) fabs(offset), &fractions)[0];
    const float fraction = fractions[0];
    for (int part = 0; part < VECTORS; part++) {
        const spoor_floats plain = ((const spoor_floats *) &run->moments[0][node])[part];
        const spoor_floats by_x = ((const spoor_floats *) &run->moments[1][node])[part];
        const spoor_floats by_square = ((const spoor_floats *) &run->moments[2][node])[part];
        const spoor_floats linear = shift * (spread / 2 * by_square - by_x);
        const spoor_floats square = shift * shift * by_square;
        self->sums[0][part] += plain;
        self->sums[1][part] += fraction * plain + linear;
        self->sums[2][part] += fraction * (fraction * plain + 2 * linear) + square;
        self->sums[3][part] += fraction * (fraction * (fraction * plain + 3 * linear) + 3 * square);
    }
}

static bool is_compact(const octave_pass *self, size_t begin, size_t count)
{
    const double first = self->search->axis[begin];
    const double last = self->search->axis[begin + count - 1];
    return last - first < WIDEST_RUN * fabs(first + last - 2 * self->place);
}

static bool add_all(octave_pass *self, size_t begin, size_t end)
{
    const double *axis = self->search->axis;
    while (begin < end) {
        size_t count = 0;
        for (size_t more = LEAST_RUN;
             (begin & (more - 1)) == 0 && begin + more <= end && is_compact(self, begin, more);
             more *= 2) {
            count = more;
        }
        if (count == 0) {
            count = end - begin <= LEAST_RUN ? end - begin : LEAST_RUN - begin % LEAST_RUN;
            add_sites(self, begin, count);
        } else {
            const spoor_sweep_run *run = find_run(self->search, begin, count);
            if (run == NULL) {
                return false;
            }
            add_run(self, run, axis[begin], axis[begin + count - 1]);
        }
        begin += count;
    }
    return true;
}

/* A coefficient of the cubic through four values at -1, 0, 1 and 2. */
static inline float cubic_term(const float *values, int power)
{
    static const float weights[POWERS][POWERS] = {{0, 1, 0, 0},
                                                  {-1 / 3.0F, -0.5F, 1, -1 / 6.0F},
                                                  {0.5F, -1, 0.5F, 0},
                                                  {-1 / 6.0F, 0.5F, -0.5F, 1 / 6.0F}};
    return weights[power][0] * values[0] + weights[power][1] * values[1] +
           weights[power][2] * values[2] + weights[power][3] * values[3];
}

/* The top of the cubic through the scores around `top`, the highest; *top_out is where it lies. */
static float refine(const float *scores, int top, float *top_out)
{
    const bool leftwards = top + 1 == NUM_REACHES || (top > 0 && scores[top - 1] > scores[top + 1]);
    const int origin = SPOOR_CLAMP(top - leftwards, 1, NUM_REACHES - 3);
    const float slope = cubic_term(scores + origin - 1, 1);
    const float bend = cubic_term(scores + origin - 1, 2);
    const float twist = cubic_term(scores + origin - 1, 3);
    const float step = slope / (sqrtf(bend * bend - 3 * slope * twist) - bend);
    const float peak = (float) origin + step;
    const float score = scores[origin] + step * (slope + step * (bend + step * twist));
    const bool better = peak >= (float) SPOOR_MAX(top - 1, 0) &&
                        peak <= (float) SPOOR_MIN(top + 1, NUM_REACHES - 1) && score > scores[top];
    *top_out = better ? peak : (float) top;
    return better ? score : scores[top];
}

bool SPOOR_DEFINE_KERNEL(spoor_sweep_try_octave)(const spoor_sweep_search *search, double place,
                                                 int octave, size_t begin, size_t end,
                                                 spoor_sweep_fit *best)
{
    octave_pass self = {search, place, (float) (SPOOR_NODES_PER_OCTAVE * (octave - 1))};
    if (!add_all(&self, begin, end)) {
        return false;
    }
    float sums[POWERS * NODES_READ + POWERS] = {0};
    memcpy(sums, self.sums, sizeof(self.sums));
    float scores[NODES_READ] = {0};
    for (int power = 0; power < POWERS; power++) {
        for (int reach = 0; reach < NODES_READ; reach++) {
            scores[reach] += cubic_term(&sums[power * NODES_READ + reach], power);
        }
    }
    int top = 0;
    for (int reach = 1; reach < NUM_REACHES; reach++) {
        top = scores[reach] > scores[top] ? reach : top;
    }
    float peak = 0;
    const float score = refine(scores, top, &peak);
    if (score > best->log_ratio) {
        const double log_reach = (self.least_node + (double) peak) / SPOOR_NODES_PER_OCTAVE;
        *best = (spoor_sweep_fit){score, SPOOR_SWEEP_REACH * exp2(-log_reach)};
    }
    return true;
}
