/* Going back, an allele's frequency is the diffusion conditioned on loss. That is exact while the
 * size is constant. Each change of size weighs the path by how much more densely alleles lie at
 * its frequency in equilibrium at the older size than at the newer, so one of several paths is
 * chosen by weight. */
#include "sim/allele/past.h"

#include <gsl/gsl_sf_dawson.h>

#include "base/numeric.h"

/* The most that drift (as a variance) and selection move the log odds in one step. */
#define STEP_VARIANCE 0.04
#define STEP_SHIFT 0.1

enum {
    CANDIDATES_PER_FOLD = 8, /* Of the greatest size over the least. */
    MOST_CANDIDATES = 256,
};

typedef struct {
    const spoor_timeline *neutral;
    const spoor_selection *selection;
    double time, frequency;
} anchor;

typedef struct {
    double weight;
    double onset, origin;
} path_summary;

/* exp(z^2) erfc(z) sqrt(pi) / 2, for z >= 0. */
static double gaussian_tail(double z)
{
    return z > 25 ? (1 - 0.5 / (z * z)) / (2 * z) : exp(z * z) * erfc(z) * (sqrt(M_PI) / 2);
}

/* The scale density from x to 1, over its value at x. */
static double scale_ahead(double size, double s, double dominance, double x)
{
    const double width = 1 - x;
    const double slope = 4 * size * s * (dominance + (1 - 2 * dominance) * x);
    const double curve = 2 * size * s * (1 - 2 * dominance);
    const double fall = width * (slope + curve * width);
    if (fabs(curve) * width * width < 1e-4) {
        return fall > 36 ? 1 / slope : fall < 1e-9 ? width : width * -expm1(-fall) / fall;
    }
    const double root = sqrt(fabs(curve));
    const double near = slope / (2 * root);
    const double far = near + copysign(root * width, curve);
    double (*tail)(double) = curve > 0 ? gaussian_tail : gsl_sf_dawson;
    return (tail(near) - (fall > 36 ? 0 : exp(-fall) * tail(far))) / root;
}

/* Up to a factor that does not depend on the size. */
static double equilibrium_density(double size, double s, double dominance, double x)
{
    return size * scale_ahead(size, s, dominance, x) / scale_ahead(size, s, dominance, 0);
}

static double size_in_row(const anchor *from, size_t row)
{
    const spoor_timeline *neutral = from->neutral;
    return spoor_timeline_size(neutral, row,
                               spoor_demography_forebear(neutral->flows->demography,
                                                         from->selection->deme,
                                                         neutral->time[row]));
}

/* A fixed allele is taken up where it first falls short of that. */
static double first_frequency(const anchor *from, double size)
{
    const spoor_selection *selection = from->selection;
    const double gap = selection->deterministic ? 0.05 / (size * selection->s) : 0.5 / size;
    return from->frequency < 1 ? from->frequency : 1 - fmin(gap, 0.1);
}

/* Move the log odds back by one step of at most `longest` generations, and return its length. */
static double step_back(const spoor_selection *selection, double s, double size, double x,
                        double longest, spoor_random *random, double *log_odds)
{
    const double dominance = selection->dominance;
    double shift = s * (dominance + (1 - 2 * dominance) * x);
    double variance = 0;
    if (selection->deterministic && s > 0) {
        shift = -shift;
    } else {
        variance = 0.5 / (size * x * (1 - x));
        shift -= 0.5 / (size * scale_ahead(size, s, dominance, x)) + (0.5 - x) * variance;
    }
    const double pace = SPOOR_MAX(variance * (1 / STEP_VARIANCE), fabs(shift) * (1 / STEP_SHIFT));
    const double length = SPOOR_MIN(1 / pace, longest);
    *log_odds +=
        shift * length + sqrt(12 * variance * length) * (spoor_random_uniform(random) - 0.5);
    return length;
}

/* `knots` may be NULL. The weight is NaN if memory ran out. */
static path_summary walk_back(const anchor *from, spoor_random *random, spoor_trajectory *knots)
{
    const spoor_selection *selection = from->selection;
    path_summary path = {.weight = 1, .onset = NAN};
    double time = from->time;
    size_t row = spoor_timeline_row(from->neutral, time);
    double size = size_in_row(from, row);
    double x = first_frequency(from, size);
    double log_odds = log(x / (1 - x));
    for (;;) {
        double *knot = knots == NULL ? NULL : spoor_trajectory_add(knots, time);
        if (knot != NULL) {
            *knot = x;
        } else if (knots != NULL) {
            return (path_summary){.weight = NAN};
        }
        if (isnan(path.onset) && x <= selection->initial_frequency) {
            path.onset = time;
        }
        if (2 * size * x <= 1) {
            break;
        }
        const double s = isnan(path.onset) ? selection->s : 0;
        const double row_end = from->neutral->time[row + 1];
        const double length = step_back(selection, s, size, x, row_end - time, random, &log_odds);
        time = length < row_end - time ? spoor_time_after(time, time + length) : row_end;
        log_odds = SPOOR_MIN(log_odds, 30);
        x = 1 / (1 + exp(-log_odds));
        if (time >= row_end) {
            const double older = size_in_row(from, ++row);
            path.weight *= equilibrium_density(older, s, selection->dominance, x) /
                           equilibrium_density(size, s, selection->dominance, x);
            size = older;
        }
    }
    path.origin = time;
    path.onset = isnan(path.onset) ? time : path.onset;
    return path;
}

/* Enough to choose fairly, given the sizes within reach of a path. */
static size_t count_candidates(const anchor *from, spoor_random *random)
{
    const spoor_timeline *neutral = from->neutral;
    size_t row = spoor_timeline_row(neutral, from->time);
    if (row + 1 == neutral->num_rows || from->selection->deterministic) {
        return 1;
    }
    const double reach = from->time + 3 * (walk_back(from, random, NULL).origin - from->time);
    double least = INFINITY;
    double greatest = 0;
    for (; neutral->time[row] <= reach; row++) {
        least = fmin(least, size_in_row(from, row));
        greatest = fmax(greatest, size_in_row(from, row));
    }
    return least == greatest ? 1 : fmin(CANDIDATES_PER_FOLD * greatest / least, MOST_CANDIDATES);
}

bool spoor_allele_past(const spoor_timeline *neutral, const spoor_selection *selection, double time,
                       double frequency, spoor_random *random, spoor_trajectory *knots,
                       double *onset_out)
{
    const anchor from = {neutral, selection, time, frequency};
    const size_t num_candidates = count_candidates(&from, random);
    const uint64_t seed = spoor_random_bits(random);
    /* An independence sampler. A path is known by its stream, so only the last is stored. */
    size_t chosen = 0;
    double chosen_weight = 0;
    for (size_t candidate = 0; num_candidates > 1 && candidate < num_candidates; candidate++) {
        spoor_random stream = spoor_random_stream(seed, candidate);
        const double weight = walk_back(&from, &stream, NULL).weight;
        if (spoor_random_uniform(random) * chosen_weight < weight) {
            chosen = candidate;
            chosen_weight = weight;
        }
    }
    spoor_random stream = spoor_random_stream(seed, chosen);
    knots->count = 0;
    knots->num_demes = 1;
    const path_summary path = walk_back(&from, &stream, knots);
    *onset_out = path.onset;
    return !isnan(path.weight);
}
