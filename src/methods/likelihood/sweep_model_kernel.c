/* With k escapes the sample descends from k + 1 lineages, one of them copied size - k times. The
 * spectrum after a sweep is the mixture of these cases, with binomial weights. */
#include "methods/likelihood/sweep_model.h"

#include <math.h>
#include <string.h>

#include <gsl/gsl_sf_gamma.h>

#include "base/numeric.h"
#include "base/vector.h"
#include "model/spectrum.h"

enum {
    BATCH = 8 /* Numbers of escapes mixed in at once, to spare passes over the spectra. */
};

/* Only many escapes can leave a common variant, so their small chances matter. Few escapes leave
 * nothing that more would not. */
static const double LEAST_LOG_CHANCE_OF_MANY = -650;
static const double LEAST_LOG_CHANCE_OF_FEW = -46;

typedef struct {
    const spoor_sweep_spectra *spectra;
    int size;
    double log_escape[SPOOR_SWEEP_NODES], log_caught[SPOOR_SWEEP_NODES];
    double *lineages, *spare; /* The spectrum among those from before the sweep. */

    double *outcomes[BATCH]; /* By bin, for each number of escapes in the batch. */
    double chances[BATCH][SPOOR_SWEEP_COLUMNS];
    int first_node, end_node; /* Where any of these chances is above 0. */
} mixture;

/* The sum of `count` values, times `weight`, weight + step, and so on. */
static inline double sum_along_slope(const double *values, int count, double weight, double step)
{
    const int lanes = SPOOR_LANES(double);
    double sum = 0;
    int index = 0;
    if (count >= lanes) {
        spoor_doubles weights;
        for (int lane = 0; lane < lanes; lane++) {
            weights[lane] = weight + lane * step;
        }
        spoor_doubles sums = {0};
        for (; index + lanes <= count; index += lanes, weights += lanes * step) {
            sums += weights * *(const spoor_doubles *) (values + index);
        }
        sum = spoor_sum_doubles(sums);
    }
    for (; index < count; index++) {
        sum += (weight + index * step) * values[index];
    }
    return sum;
}

/* The copied lineage is ancestral or derived. */
static void copy_one_lineage(const mixture *self, int escapes, double *restrict outcome)
{
    const spoor_sweep_spectra *spectra = self->spectra;
    const uint32_t *firsts = spectra->first_count;
    const int caught = self->size - escapes;
    const double scale = 1.0 / (escapes + 1);
    memset(outcome, 0, spectra->num_bins * sizeof(double));
    for (uint32_t bin = 0; bin <= spectra->bin[escapes]; bin++) {
        const int first = (int) firsts[bin];
        const int end = SPOOR_MIN((int) firsts[bin + 1], escapes + 1);
        outcome[bin] =
            scale * sum_along_slope(self->lineages + first, end - first, escapes + 1 - first, -1);
    }
    for (uint32_t bin = spectra->bin[caught]; bin < spectra->num_bins; bin++) {
        const int first = SPOOR_MAX((int) firsts[bin] - caught, 0) + 1;
        const int end = (int) firsts[bin + 1] - caught + 1;
        outcome[bin] += scale * sum_along_slope(self->lineages + first, end - first, first, 1);
    }
}

static void weigh_escapes(mixture *self, int escapes, double *chances)
{
    const double log_ways = gsl_sf_lnchoose((unsigned) self->size, (unsigned) escapes);
    const double log_share = log((double) escapes / self->size);
    for (int node = 0; node < SPOOR_SWEEP_NODES; node++) {
        const double log_chance = log_ways + escapes * self->log_escape[node] +
                                  (self->size - escapes) * self->log_caught[node];
        const bool many = log_share > self->log_escape[node];
        if (log_chance > (many ? LEAST_LOG_CHANCE_OF_MANY : LEAST_LOG_CHANCE_OF_FEW)) {
            chances[node] = exp(log_chance);
            self->first_node = SPOOR_MIN(self->first_node, node);
            self->end_node = SPOOR_MAX(self->end_node, node + 1);
        } else if (many) {
            break;
        }
    }
}

static void mix_bins(const mixture *self, size_t first, size_t end)
{
    const int lanes = SPOOR_LANES(double);
    for (size_t bin = first; bin < end; bin++) {
        double *row = self->spectra->chances + bin * SPOOR_SWEEP_COLUMNS;
        double outcomes[BATCH];
        for (int slot = 0; slot < BATCH; slot++) {
            outcomes[slot] = self->outcomes[slot][bin];
        }
        for (int node = self->first_node / lanes * lanes; node < self->end_node; node += lanes) {
            spoor_doubles sum = *(spoor_doubles *) (row + node);
            for (int slot = 0; slot < BATCH; slot++) {
                sum += outcomes[slot] * *(const spoor_doubles *) &self->chances[slot][node];
            }
            *(spoor_doubles *) (row + node) = sum;
        }
    }
}

/* Mix in `most` escapes and the next few numbers down. */
static void mix_batch(mixture *self, int most)
{
    const int size = self->size;
    const uint32_t *bin = self->spectra->bin;
    memset(self->chances, 0, sizeof(self->chances));
    self->first_node = SPOOR_SWEEP_NODES;
    self->end_node = 0;
    for (int slot = 0; slot < BATCH && slot <= most; slot++) {
        const int escapes = most - slot;
        weigh_escapes(self, escapes, self->chances[slot]);
        if (escapes == size) {
            for (int copies = 0; copies <= size; copies++) {
                self->outcomes[slot][bin[copies]] += self->lineages[copies];
            }
            continue;
        }
        copy_one_lineage(self, escapes, self->outcomes[slot]);
        double *fewer = self->spare;
        SPOOR_KERNEL(spoor_spectrum_drop_one)(self->lineages, escapes + 1, fewer);
        self->spare = self->lineages;
        self->lineages = fewer;
    }
    mix_bins(self, 0, bin[most] + 1);
    mix_bins(self, SPOOR_MAX(bin[most] + 1, bin[size - most]), self->spectra->num_bins);
}

bool SPOOR_DEFINE_KERNEL(spoor_sweep_spectra_fill)(const double *shares,
                                                   const spoor_sweep_spectra *spectra)
{
    const uint32_t size = spectra->size;
    spoor_arena arena = {0};
    mixture self = {.spectra = spectra,
                    .size = (int) size,
                    .lineages = SPOOR_NEW(&arena, double, size + 1),
                    .spare = SPOOR_NEW(&arena, double, size + 1)};
    for (int slot = 0; slot < BATCH; slot++) {
        self.outcomes[slot] = SPOOR_NEW(&arena, double, spectra->num_bins);
    }
    const bool allocated = !arena.failed;
    for (int node = 0; node < SPOOR_SWEEP_NODES; node++) {
        self.log_caught[node] = -SPOOR_SWEEP_REACH * exp2((double) -node / SPOOR_NODES_PER_OCTAVE);
        self.log_escape[node] = log(-expm1(self.log_caught[node]));
    }
    for (size_t copies = 1; allocated && copies < size; copies++) {
        self.lineages[copies] = shares[copies];
        spectra->chances[(size_t) spectra->bin[copies] * SPOOR_SWEEP_COLUMNS + SPOOR_NO_SWEEP] +=
            shares[copies];
    }
    for (int most = self.size; allocated && most >= 0; most -= BATCH) {
        mix_batch(&self, most);
    }
    spoor_arena_free(&arena);
    return allocated;
}

void SPOOR_DEFINE_KERNEL(spoor_sweep_class_chances)(spoor_class_band band,
                                                    const spoor_sweep_spectra *spectra,
                                                    double *chances_out)
{
    memset(chances_out, 0, SPOOR_SWEEP_COLUMNS * sizeof(double));
    for (int mirror = 0; mirror <= band.mirrored; mirror++) {
        for (uint32_t index = 0; index < band.count; index++) {
            const size_t copies = mirror ? spectra->size - band.first - index : band.first + index;
            const size_t bin = spectra->bin[copies];
            if (spectra->first_count[bin] != copies) {
                continue;
            }
            const double *restrict row = spectra->chances + bin * SPOOR_SWEEP_COLUMNS;
            const double chance = band.chance[index];
            for (int column = 0; column < SPOOR_SWEEP_COLUMNS; column++) {
                chances_out[column] += chance * row[column];
            }
        }
    }
}
