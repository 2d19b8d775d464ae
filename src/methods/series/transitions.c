#include "methods/series/transitions.h"

#include <math.h>
#include <string.h>

#include "base/numeric.h"

/* A normal density keeps its variance to 0.15% on nodes that are this many to a standard deviation,
 * and to 15% at the second. */
#define FINE_SPREAD 0.72
#define LEAST_SPREAD 0.5

enum {
    MOST_PIECES = 8, /* Of a step's path. Selection is all but linear in the log odds. */
    MOST_TILTS = 30
};

/* A square matrix, of whose rows only `first` .. `end` - 1 is filled. */
typedef struct {
    double *cells;
    size_t *first, *end;
} banded;

double spoor_nodes_for_drift(double copies, double generations)
{
    return ceil(FINE_SPREAD * M_PI_2 * sqrt(4 * copies / generations)) + 1;
}

double spoor_shortest_step(const spoor_wright_fisher *population,
                           const spoor_frequency_nodes *nodes)
{
    return 4 * population->copies * pow(FINE_SPREAD * nodes->spacing, 2);
}

/* Where selection alone carries a frequency, and the variance of the angle about that path. */
static double follow(const spoor_wright_fisher *population, double s, double generations, double p,
                     double *variance_out)
{
    const int pieces = (int) fmin(ceil(generations), MOST_PIECES);
    const double length = generations / pieces;
    const double drift = -expm1(length * log1p(-1 / population->copies)) / 4;
    const double hs = population->dominance * s;
    double q = 1 - p;
    *variance_out = 0;
    for (int piece = 0; piece < pieces; piece++) {
        double advantage = 1 + s, stretch = 1;
        if (!population->haploid) {
            const double derived = 1 + hs + (s - hs) * p, ancestral = 1 + hs * p;
            advantage = derived / ancestral;
            stretch += length * p * q * ((s - hs) / derived - hs / ancestral);
        }
        const double odds = length == 1 ? advantage : pow(advantage, length);
        const double total = p * odds + q;
        p *= odds / total;
        q /= total;
        *variance_out = *variance_out * stretch * stretch * odds / (total * total) + drift;
    }
    return p;
}

/* Multiply the weights by e^(a node), with the a that gives them this mean, and sum them to 1. */
static void tilt(double *weights, const double *frequency, size_t count, double mean)
{
    double factor = 1;
    for (int round = 0; round < MOST_TILTS; round++) {
        double power = 1, total = 0, excess = 0, place = 0, slope = 0;
        for (size_t at = 0; at < count; at++) {
            weights[at] *= power;
            power *= factor;
            total += weights[at];
            place += weights[at] * (double) at;
            excess += weights[at] * (frequency[at] - mean);
            slope += weights[at] * (frequency[at] - mean) * (double) at;
        }
        for (size_t at = 0; at < count; at++) {
            weights[at] /= total;
        }
        const double step = -excess / (slope - excess * place / total);
        if (!(fabs(step) > 1e-9)) {
            return;
        }
        factor = exp(SPOOR_CLAMP(step, -2, 2));
    }
}

/* One step that is short enough for the angle to be normal. The ends absorb. */
static void fill_step(const spoor_wright_fisher *population, const spoor_frequency_nodes *nodes,
                      double s, double generations, double least, banded *step)
{
    const size_t count = nodes->count;
    const int64_t last = (int64_t) count - 1;
    for (size_t node = 0; node < count; node++) {
        double *row = step->cells + node * count;
        if (node == 0 || node + 1 == count) {
            row[node] = 1;
            step->first[node] = node;
            step->end[node] = node + 1;
            continue;
        }
        double variance = 0;
        const double mean = follow(population, s, generations, nodes->frequency[node], &variance);
        const double centre = asin(sqrt(fmin(mean, 1))) / nodes->spacing;
        const double spread = fmax(sqrt(variance) / nodes->spacing, LEAST_SPREAD);
        const double reach = fmin(spread * sqrt(-2 * log(least)), (double) count);
        const int64_t low = (int64_t) ceil(centre - reach), high = (int64_t) floor(centre + reach);
        const size_t first = step->first[node] = (size_t) SPOOR_MAX(low, 0);
        const size_t end = step->end[node] = (size_t) SPOOR_MIN(high, last) + 1;
        memset(row + first, 0, (end - first) * sizeof(double));
        for (int64_t at = low; at <= high; at++) {
            const double distance = ((double) at - centre) / spread;
            row[SPOOR_CLAMP(at, 0, last)] += exp(-distance * distance / 2);
        }
        tilt(row + first, nodes->frequency + first, end - first, mean);
    }
}

static void square(const banded *matrix, size_t count, double least, banded *square_out)
{
    for (size_t node = 0; node < count; node++) {
        size_t first = count, end = 0;
        for (size_t via = matrix->first[node]; via < matrix->end[node]; via++) {
            first = SPOOR_MIN(first, matrix->first[via]);
            end = SPOOR_MAX(end, matrix->end[via]);
        }
        double *row = square_out->cells + node * count;
        memset(row + first, 0, (end - first) * sizeof(double));
        for (size_t via = matrix->first[node]; via < matrix->end[node]; via++) {
            const double chance = matrix->cells[node * count + via];
            for (size_t to = matrix->first[via]; to < matrix->end[via]; to++) {
                row[to] += chance * matrix->cells[via * count + to];
            }
        }
        while (first + 1 < end && row[first] < least) {
            first++;
        }
        while (end - 1 > first && row[end - 1] < least) {
            end--;
        }
        square_out->first[node] = first;
        square_out->end[node] = end;
    }
}

static bool pack(const banded *matrix, size_t count, spoor_arena *arena,
                 spoor_transition_tile *tiles)
{
    size_t total = 0;
    for (size_t top = 0; top < count; top += SPOOR_TILE_ROWS) {
        size_t first = count, end = 0;
        for (size_t node = top; node < top + SPOOR_TILE_ROWS; node++) {
            first = SPOOR_MIN(first, matrix->first[node]);
            end = SPOOR_MAX(end, matrix->end[node]);
        }
        tiles[top / SPOOR_TILE_ROWS] = (spoor_transition_tile){first, end - first};
        total += end - first;
    }
    double(*chances)[SPOOR_TILE_ROWS] = spoor_arena_alloc(arena, total, sizeof(*chances));
    for (size_t top = 0; chances != NULL && top < count; top += SPOOR_TILE_ROWS, tiles++) {
        for (size_t node = top; node < top + SPOOR_TILE_ROWS; node++) {
            for (size_t to = matrix->first[node]; to < matrix->end[node]; to++) {
                chances[to - tiles->first][node - top] = matrix->cells[node * count + to];
            }
        }
        tiles->chances = chances;
        chances += tiles->width;
    }
    return chances != NULL;
}

bool spoor_transitions_fill(const spoor_wright_fisher *population,
                            const spoor_frequency_nodes *nodes, double s, double generations,
                            double least, spoor_arena *arena, spoor_transition_tile *tiles_out)
{
    const size_t count = nodes->count;
    spoor_arena scratch = {0};
    banded matrices[2];
    for (size_t index = 0; index < 2; index++) {
        matrices[index] =
            (banded){SPOOR_NEW(&scratch, double, count *count), SPOOR_NEW(&scratch, size_t, count),
                     SPOOR_NEW(&scratch, size_t, count)};
    }
    bool filled = !scratch.failed;
    if (filled) {
        const double shortest = spoor_shortest_step(population, nodes);
        const int doublings = (int) fmax(floor(log2(generations / shortest)), 0);
        fill_step(population, nodes, s, ldexp(generations, -doublings), least, &matrices[0]);
        for (int done = 0; done < doublings; done++) {
            square(&matrices[done % 2], count, least, &matrices[1 - done % 2]);
        }
        filled = pack(&matrices[doublings % 2], count, arena, tiles_out);
    }
    spoor_arena_free(&scratch);
    return filled;
}
